import {
  createReadStream,
  existsSync,
  mkdirSync,
  mkdtempSync,
  realpathSync,
  writeFileSync,
  readFileSync,
} from "node:fs";
import type { RequestListener } from "node:http";
import { createServer } from "node:https";
import { dirname, join } from "node:path";
import { output } from "../../scripts/setup/commands";
import { runFolder } from "./lab-run";
import { listen, listenHttp } from "./listeners";

export const SITE_NAMES = ["index.example.org", "files.example.org", "npm.example.org"];

const WHEEL = "greeting-1.0-py3-none-any.whl";
const SOURCES = {
  "wheel/greeting.py": 'TEXT = "hello from a wheel"\n',
  "wheel/greeting-1.0.dist-info/METADATA": "Metadata-Version: 2.1\nName: greeting\nVersion: 1.0\n",
  "wheel/greeting-1.0.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
  "wheel/greeting-1.0.dist-info/RECORD": "",
  "package/package.json": '{"name": "greeting", "version": "1.0.0"}',
  "package/index.js": 'module.exports = "hello from a tarball";\n',
  "repository/README": "hello from a clone\n",
  "site/hello": "hello\n",
};
const BUILD = `(cd wheel && python3 -m zipfile -c ../site/${WHEEL} *)
tar -czf site/greeting.tgz package
cd repository && git init -q && git add README && git -c user.name=test -c user.email=test@example.org commit -qm Add
git clone -q --bare . ../site/greeting.git && git -C ../site/greeting.git update-server-info && cd ..
openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2 -subj /CN=site -out cert.pem \\
  -keyout key.pem -addext "subjectAltName=${SITE_NAMES.map((name) => `DNS:${name}`).join(",")}"`;

/** An index of one wheel, a registry of one npm package and a git repository, over HTTP and HTTPS. */
export async function packageSite() {
  const folder = realpathSync(mkdtempSync(join(runFolder(), "site-")));
  for (const [path, text] of Object.entries(SOURCES)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text);
  }
  await output("sh", ["-ec", BUILD], { cwd: folder });

  const answer: RequestListener = ({ url = "", headers, socket }, response) => {
    const { pathname, origin } = new URL(url, `${"encrypted" in socket ? "https" : "http"}://${headers.host}`);
    const file = join(folder, "site", pathname);
    if (pathname === "/simple/greeting/") {
      // As on the public index, the files are on another host.
      const link = `<a href="${origin.replace("index.", "files.")}/${WHEEL}">${WHEEL}</a>`;
      response.setHeader("content-type", "text/html").end(link);
    } else if (pathname === "/greeting") {
      const version = { name: "greeting", version: "1.0.0", dist: { tarball: `${origin}/greeting.tgz` } };
      response.end(
        JSON.stringify({ name: "greeting", "dist-tags": { latest: "1.0.0" }, versions: { "1.0.0": version } }),
      );
    } else if (existsSync(file)) {
      createReadStream(file)
        .on("error", () => response.destroy())
        .pipe(response);
    } else response.writeHead(404).end();
  };
  const [cert, key] = ["cert.pem", "key.pem"].map((name) => readFileSync(join(folder, name)));
  const [http, https] = [await listenHttp(answer), await listen(createServer({ cert, key }, answer))];
  const close = () => [http, https].forEach((listener) => listener[Symbol.dispose]());
  return { http, https, certificate: join(folder, "cert.pem"), [Symbol.dispose]: close };
}
