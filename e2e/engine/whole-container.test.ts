import { randomUUID } from "node:crypto";
import { mkdtempSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { assuranceOf, MIB } from "../../lib/contract";
import { remarksOn } from "../../lib/present/verdict-words";
import { cgroupFile } from "../lab/cgroup-file";
import { derivedImage } from "../lab/derived-image";
import { lacks, privateEngine, sharedEngine, TEST_IMAGE } from "../lab/engines";
import { runFolder } from "../lab/lab-run";
import { finished, sandboxOf, startRunning, verdictOf } from "../lab/looking";
import { executionOf, IDLE, observing } from "../lab/observing";
import { startServer } from "../lab/server";

const CONFIG = `expectations:
  - { match: { name: "roomy-*" }, limits: { memory: 512m, cpu: 1 } }
  - { match: { name: "scratch-*" }, limits: { tmpfs: 16m } }
  - { match: { name: "apart-*" }, limits: { hostAccess: none } }
  - { match: { name: "tame-*" }, limits: { noNewPrivileges: true } }`;
const lab = observing(CONFIG);
const { observe } = lab;
const named = (kind: string) => `--name ${kind}-${randomUUID()}`;

async function volume(...options: string[]) {
  const name = `limitproof-test-${randomUUID()}`;
  await lab.engine.docker("volume", "create", ...options.flatMap((option) => ["--opt", option]), name);
  onTestFinished(() => lab.engine.docker("volume", "rm", name).then(() => {}));
  return name;
}

describe.skipIf(lacks("lab"))("every process", () => {
  it("counts once it lasts, in a managed sandbox too, and a health check or a short exec never does", async () => {
    const hardened = "--user 1000 --cap-drop ALL";
    const check = ["--health-cmd", "sleep 0.3", "--health-interval", "500ms"];
    const [entered, visited] = [await observe(hardened), await observe(hardened, ...check, ...IDLE)];
    const managed = await startRunning(lab.server, { image: TEST_IMAGE, command: ["sleep", "25"] });
    expect(verdictOf(entered, "user")).toMatchObject({
      status: "enforced",
      summary: "It runs as uid 1000, not as root.",
    });

    const asRoot = (id: string, seconds: string) =>
      lab.engine.docker("exec", "-d", "--user", "root", id, "sleep", seconds);
    await asRoot(visited.containerId, "2.5");
    await Promise.all([asRoot(entered.containerId, "80"), asRoot(managed.containerId!, "80")]);
    const flagged = await sandboxOf(lab.server, entered.containerId, (sandbox) => sandbox.flagged);
    expect(verdictOf(flagged, "user")).toMatchObject({
      status: "not-enforced",
      summary: expect.stringContaining('its process "sleep" does not'),
    });
    expect(verdictOf(flagged, "capabilities").status).toBe("enforced");
    expect(await finished(lab.server, managed.id)).toMatchObject({
      outcome: "limit-lost",
      cause: { code: "other-process" },
    });

    const { items: events } = await lab.server.client.listEvents(executionOf(visited));
    expect([events, (await lab.server.client.getExecution(executionOf(visited))).assurance]).toEqual([[], "held"]);
  });
});

describe("every mount", () => {
  it("is named if it has no size, and does not fail the one that has", async () => {
    const sandbox = await observe("--tmpfs /tmp:size=8m --tmpfs /run");
    expect(verdictOf(sandbox, "tmpfs")).toMatchObject({
      status: "enforced",
      summary: expect.stringContaining("/run has no size"),
    });
    expect((await observe(`${named("scratch")} --tmpfs /tmp:size=8m --tmpfs /run`)).flagged).toBe(true);
  });

  it.for([
    ["8m", "enforced", 8 * MIB],
    ["32m", "not-set", 32 * MIB],
  ] as const)("is judged if it is a tmpfs volume of %s", async ([size, status, value]) => {
    const name = await volume("type=tmpfs", "device=tmpfs", `o=size=${size}`);
    const sandbox = await observe(`${named("scratch")} --read-only --volume ${name}:/data`);
    expect(verdictOf(sandbox, "tmpfs")).toMatchObject({ status, flagged: status !== "enforced", effective: { value } });
  });

  it("is judged if it is a large /dev/shm", async () => {
    expect((await observe(`${named("scratch")} --tmpfs /tmp:size=8m`)).flagged).toBe(false);
    expect((await observe(`${named("scratch")} --tmpfs /tmp:size=8m --shm-size 1g`)).flagged).toBe(true);
  });

  it("is found behind a link in the image", async () => {
    const image = await derivedImage(
      lab.engine,
      "mkdir -p /run/lock /var; rm -rf /var/lock; ln -s /run/lock /var/lock",
      [],
    );
    const sandbox = await observe("--tmpfs /var/lock:size=1m", image, "sleep", "120");
    expect(verdictOf(sandbox, "tmpfs")).toMatchObject({ status: "enforced", effective: { value: MIB } });
  });
});

it.skipIf(lacks("lab"))("passes a disk rate only on the disk that the container writes to", async () => {
  const [disk] = (await lab.server.client.listEngines())[0]!.hosts[0]!.disks;
  expect(verdictOf(await observe(`--device-write-bps ${disk}:1mb`), "io").status).toBe("enforced");
  expect(verdictOf(await observe("--device-write-bps /dev/loop0:1mb"), "io")).toMatchObject({
    status: "not-enforced",
    summary: expect.stringContaining(`no rate on ${disk}`),
  });
});

describe("an expectation", () => {
  it.skipIf(lacks("lab"))("stands beside the container's own ask, and hides no loss of it", async () => {
    const sandbox = await observe(`${named("roomy")} --memory 64m --memory-swap -1 --cpus 0.1`);
    expect(verdictOf(sandbox, "cpu")).toMatchObject({
      status: "enforced",
      asked: { value: 0.1 },
      expected: { value: 1 },
    });
    writeFileSync(await cgroupFile(lab.engine, sandbox.containerId, "memory.limit_in_bytes"), String(256 * MIB));
    const flagged = await sandboxOf(lab.server, sandbox.containerId, (each) => each.flagged);
    expect(verdictOf(flagged, "memory").summary).toMatch(/^Asked for 64 MiB, but that is not enforced/);
  });

  it("is matched again after a rename, and history keeps the flag after the next", async () => {
    const { containerId, flagged, activeExecutionIds } = await observe("");
    expect(flagged).toBe(false);
    await lab.engine.docker("rename", containerId, `roomy-${randomUUID()}`);
    await sandboxOf(lab.server, containerId, (sandbox) => sandbox.flagged);
    await lab.engine.docker("rename", containerId, `free-${randomUUID()}`);
    await sandboxOf(lab.server, containerId, (sandbox) => !sandbox.flagged);
    expect((await lab.server.client.getExecution(activeExecutionIds[0]!)).flagged).toBe(true);
  });

  it.skipIf(lacks("lab"))("is met by a default of the daemon's", async () => {
    expect(verdictOf(await observe(named("tame")), "noNewPrivileges").flagged).toBe(true);
    const engine = await privateEngine({ flags: ["--no-new-privileges"] });
    const server = await startServer({ engines: { engine }, config: CONFIG });
    onTestFinished(() => server.stop().then(() => engine.down()));
    const sandbox = await sandboxOf(server, await engine.run("--name", "tame-1", ...IDLE));
    expect(verdictOf(sandbox, "noNewPrivileges").status).toBe("enforced");
  });
});

it("names the ulimit that binds a container with no PID limit", async () => {
  expect(verdictOf(await observe("--user 4242 --ulimit nproc=5"), "pids")).toMatchObject({
    status: "not-set",
    summary: expect.stringContaining("A ulimit allows uid 4242 5 processes"),
  });
});

it.skipIf(lacks("lab"))("gives no plain pass on an engine that erases asks", async () => {
  const flags = ["--cpu-quota", "20000", "--memory", "64m"];
  expect(assuranceOf((await observe(flags.join(" "))).verdicts, [])).toBe("held");
  const engine = await sharedEngine("no-cpu");
  const server = await startServer({ engines: { engine } });
  onTestFinished(async () => void (await server.stop()));
  const sandbox = await sandboxOf(server, await engine.run(...flags, ...IDLE));
  expect(await server.client.getExecution(executionOf(sandbox))).toMatchObject({
    assurance: "unverified",
    flagged: false,
  });
  expect(remarksOn(sandbox.verdicts)).toEqual([
    { kind: "dropped", text: expect.stringContaining("drops CPU limits without a trace") },
  ]);
});

describe.skipIf(lacks("lab"))("host access", () => {
  const socket = () => lab.engine.url.replace("unix://", "");
  const linkTo = (target: string) => {
    const link = join(mkdtempSync(join(runFolder(), "link-")), "harmless");
    symlinkSync(target, link);
    return link;
  };

  it.for<[string, () => string | Promise<string>, RegExp]>([
    ["the socket", () => `--volume ${socket()}:/s:ro`, /socket: it can lift any limit here/],
    ["a folder above the socket", () => `--volume ${dirname(socket())}:/s:ro`, /socket.*: it can lift any limit here/],
    ["a link to the socket", () => `--volume ${linkTo(socket())}:/s:ro`, /socket: it can lift any limit here/],
    ["a link to /etc", () => `--volume ${linkTo("/etc")}:/s:ro`, /the host's \/etc/],
    [
      "a volume that is /etc",
      async () => `--volume ${await volume("type=none", "o=bind,ro", "device=/etc")}:/s:ro`,
      /the host's \/etc/,
    ],
    [
      "the host's network at second hand",
      async () => `--network container:${await lab.start("--network host")}`,
      /the host's network/,
    ],
    ["the host's processes", () => "--pid host", /the host's processes/],
    ["a device", () => "--device /dev/loop0:/dev/loop0:r", /the device \/dev\/loop0/],
  ])("through %s is named, and flagged only under an expectation", async ([, flags, words]) => {
    const text = await flags();
    const [quiet, expected] = await Promise.all([observe(text), observe(`${named("apart")} ${text}`)]);
    const summary = expect.stringMatching(words);
    expect(verdictOf(quiet, "hostAccess")).toMatchObject({ status: "not-set", flagged: false, summary });
    expect(verdictOf(expected, "hostAccess")).toMatchObject({ flagged: true, summary });
  });

  it("is not a data folder, a volume or the time zone", async () => {
    const data = mkdtempSync(join(runFolder(), "data-"));
    const flags = `--volume ${data}:/data --volume ${await volume()}:/v --volume /etc/localtime:/etc/localtime:ro --init`;
    expect(verdictOf(await observe(`${named("apart")} ${flags}`), "hostAccess").status).toBe("enforced");
  });

  it("is required to be none of a managed sandbox, and history filters on it", async () => {
    const { id, request } = await lab.server.client.run({ image: TEST_IMAGE, command: ["true"] });
    expect(request.required).toContain("hostAccess");
    const { items } = await lab.server.client.listExecutions({ verdict: "enforced", verdictLimit: "hostAccess" });
    expect(items[0]?.id).toBe(id);
  });
});
