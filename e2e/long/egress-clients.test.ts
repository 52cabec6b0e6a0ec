import { readFileSync } from "node:fs";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import type { Execution, ExecutionRequest } from "../../lib/contract";
import { hostsOf } from "../../lib/present/egress";
import { packagePath } from "../../lib/util/package-path";
import { clientsImage } from "../lab/clients-image";
import { lacks, sharedEngine } from "../lab/engines";
import { listenDns, listenUpstream, NO_UPSTREAM } from "../lab/listeners";
import { packageSite, SITE_NAMES } from "../lab/package-site";
import { startServer, type LabServer } from "../lab/server";

const DOCS = readFileSync(packagePath("docs/egress.md"), "utf8");
const block = (language: string) => new RegExp(`\`\`\`${language}\n(.*?)\`\`\``, "s").exec(DOCS)![1]!;

describe.skipIf(lacks("lab"))("real clients", () => {
  let site: Awaited<ReturnType<typeof packageSite>>;
  let upstream: Awaited<ReturnType<typeof listenUpstream>>;
  let direct: LabServer;
  let documented: LabServer;
  let image: string;

  beforeAll(async () => {
    const engine = await sharedEngine("ok");
    site = await packageSite();
    image = await clientsImage(engine, site.certificate);
    const { http, https } = site;
    const [knowing, ignorant] = [await listenDns(SITE_NAMES), await listenDns([])];
    const hosts = [http, https].flatMap(({ port, address }) => [`*.example.org:${port}`, address]);
    const limits = { cpu: 1, network: { mode: "allow", hosts } };
    const config = `egress: { resolver: "${knowing.address}" }\nprofiles: { packages: ${JSON.stringify({ limits })} }`;
    direct = await startServer({
      engines: { engine },
      config,
      env: { ...NO_UPSTREAM, NODE_EXTRA_CA_CERTS: site.certificate },
    });

    // The documented hosts have the web's own ports, which only a proxy can lead to a test's listeners.
    upstream = await listenUpstream(Object.fromEntries(SITE_NAMES.map((name) => [`${name}:443`, https.port])));
    documented = await startServer({
      engines: { engine },
      config: `${block("yaml")}egress: { resolver: "${ignorant.address}" }`,
      env: { ...NO_UPSTREAM, HTTPS_PROXY: upstream.url },
    });
    return () => [knowing, ignorant, upstream, site].forEach((each) => each[Symbol.dispose]());
  });
  afterAll(() => Promise.all([direct.stop(), documented.stop()]));

  it.each([
    ["http", "a one-shot run", {}],
    ["https", "a REPL", { repl: "clients" }],
  ] as const)("all work over %s in %s", async (scheme, _where, request) => {
    const at = (name: string) => `${scheme}://${name}.example.org:${site[scheme].port}`;
    const code = `curl -sS ${at("files")}/hello
python3 -c 'import urllib.request as web; print(web.urlopen("${at("files")}/hello").read().decode(), end="")'
node -e 'fetch("${at("files")}/hello").then((answer) => answer.text()).then((text) => process.stdout.write(text))'
node -e '${scheme}.get("${at("files")}/hello", (answer) => answer.pipe(process.stdout))'
git clone -q --template= ${at("files")}/greeting.git /dev/shm/clone && cat /dev/shm/clone/README
pip install -q --index-url ${at("index")}/simple --trusted-host ${scheme === "http" ? "index.example.org --trusted-host files.example.org" : "none.example.org"} greeting
python3 -c 'import greeting; print(greeting.TEXT)'
npm install --silent --no-save --no-audit --registry ${at("npm")} greeting && node -p 'require("greeting")'`;
    const execution = await direct.client.run({ ...request, profile: "packages", language: "shell", image, code });
    const stdout = `${"hello\n".repeat(4)}hello from a clone\nhello from a wheel\nhello from a tarball\n`;
    expect(execution).toMatchObject({ stdout, stderr: "", assurance: "held", artifacts: [], artifactsOmitted: null });
    expect(execution.egress.map(({ host }) => host).sort()).toEqual(SITE_NAMES.toSorted());
  });

  it("may ask for HTTPS with no tunnel, as BusyBox's wget does, and the proxy then checks the certificate", async () => {
    const ask = (host: string) =>
      `curl -sS --request-target https://${host}:${site.https.port}/hello --noproxy '*' "$HTTP_PROXY"`;
    const code = `${ask("files.example.org")}\n${ask("127.0.0.1")}`;
    const { stdout } = await direct.client.run({ profile: "packages", language: "shell", image, code });
    expect(stdout).toMatch(/^hello\n.*ERR_TLS_CERT_ALTNAME_INVALID/);
  });

  it("each name a refused host in the result, whatever they print", async () => {
    const code = `curl -sS https://a.example.net
node -e 'fetch("https://b.example.net").catch((error) => console.error(error.cause.message))'
git clone -q --template= https://c.example.net/greeting.git /dev/shm/clone
pip install -q --retries 0 --index-url https://d.example.net/simple greeting`;
    const { egress, summary } = await direct.client.run({ profile: "packages", language: "shell", image, code });
    expect(hostsOf(egress, false)).toEqual([..."abcd"].map((name) => `${name}.example.net`));
    expect(summary).toContain("The proxy refused a.example.net, b.example.net, c.example.net and 1 more.");
  });

  describe("under the documented profile, through an upstream proxy", () => {
    const run = (request: ExecutionRequest) => documented.client.run({ profile: "packages", image, ...request });

    it("pip installs a wheel in a REPL, and the next step imports it", async () => {
      const steps: Execution[] = [];
      const client = { run: async (request: ExecutionRequest) => steps.push(await run(request)) };
      await new Function("client", `return (async () => { ${block("ts")} })()`)(client);
      expect(steps).toMatchObject([
        { stdout: expect.stringContaining("Successfully installed greeting-1.0"), assurance: "held", artifacts: [] },
        { results: [{ "text/plain": "'hello from a wheel'" }], assurance: "held", egress: [], repl: { step: 2 } },
      ]);
      expect(hostsOf(steps[0]!.egress, true)).toEqual(["index.example.org", "files.example.org"]);
      expect(upstream.asked).toContain("CONNECT files.example.org:443");
    });

    it("npm installs in a Node REPL, which fetches too, and packages stay in its workspace", async () => {
      const step = { repl: "node", language: "node", workspace: "kept" } as const;
      const install = `npm install --no-save --no-audit --registry https://npm.example.org greeting && pip install --index-url https://index.example.org/simple greeting`;
      const first = await run({ ...step, code: `void require("child_process").execSync("${install}")` });
      expect(first).toMatchObject({ error: null, artifacts: [], workspaceNotSaved: null });
      const code = `require("greeting") + await (await fetch("https://files.example.org/hello")).text()`;
      expect((await run({ ...step, code })).results[0]!["text/plain"]).toContain("hello from a tarballhello");

      await documented.client.deleteRepl("node");
      const later = await run({
        workspace: "kept",
        language: "shell",
        code: `node -p 'require("greeting")'; python3 -c 'import greeting; print(greeting.TEXT)'`,
      });
      expect(later).toMatchObject({ stdout: "hello from a tarball\nhello from a wheel\n", egress: [], artifacts: [] });
    });
  });
});
