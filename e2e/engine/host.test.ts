import { describe, expect, it } from "vitest";
import type { Host } from "../../lib/contract";
import { connect } from "../../lib/docker/connect";
import { discoverEndpoints } from "../../lib/docker/discovery";
import { inspectHost } from "../../lib/docker/host/inspect-host";
import { lacks, privateEngine, sharedEngine, type EngineKind, type LabEngine } from "../lab/engines";

const OWNER = "host-test";

/** `remote` gives the endpoint a URL that is not a local socket's, so that the host's files are off limits. */
async function diagnosis({ url }: LabEngine, { remote = false } = {}): Promise<Host> {
  const endpoint = discoverEndpoints([], { DOCKER_HOST: url })[0]!;
  const { api: engine, facts } = await connect(endpoint);
  const seenAs = remote ? { ...endpoint, url: "ssh://box" } : endpoint;
  return inspectHost({ endpoint: seenAs, api: engine, facts, labels: { "limitproof.owner": OWNER } }).finally(() =>
    engine.close(),
  );
}

const faults = ({ controllers }: Host) =>
  Object.fromEntries(controllers.flatMap(({ name, cause }) => (cause ? [[name, cause.code]] : [])));

const HIDDEN = "not-mounted-for-daemon";
const NO_DRIVER = "no-cgroup-driver";
const FAULTS: [EngineKind, Record<string, string>][] = [
  ["ok", {}],
  ["no-cpu", { cpu: HIDDEN }],
  ["no-memory-pids", { memory: HIDDEN, pids: HIDDEN, swap: HIDDEN }],
  ["rootless", Object.fromEntries(["cpu", "cpuset", "io", "memory", "pids", "swap"].map((name) => [name, NO_DRIVER]))],
  ["unconfined", { seccomp: "seccomp-off-by-default" }],
];

describe.skipIf(lacks("lab"))("the diagnosis", () => {
  it.each(FAULTS)("of the %s engine is the same from its host and from inside", async (kind, expected) => {
    const engine = await sharedEngine(kind);
    const [local, remote] = [await diagnosis(engine), await diagnosis(engine, { remote: true })];
    expect([local.readFrom, faults(local)]).toEqual(["host", expected]);
    expect([remote.readFrom, faults(remote)]).toEqual(["inside", expected]);
    expect(await engine.docker("ps", "--all", "--quiet", "--filter", `label=limitproof.owner=${OWNER}`)).toBe("");
  });

  it("marks the level that loses a controller, and quotes the error that Docker really gives", async () => {
    const engine = await sharedEngine("no-cpu");
    const { chain, controllers } = await diagnosis(engine);
    const cpu = controllers.find(({ name }) => name === "cpu");
    expect(chain.map((level) => [level.name, level.controllers?.includes("cpu")])).toEqual([
      ["kernel", true],
      ["mounts", true],
      ["dockerd", false],
    ]);
    expect(cpu).toMatchObject({ status: "missing", lostAt: "dockerd", limits: ["cpu"] });
    await expect(engine.run("--cpus", "0.5", "limitproof/starter", "true")).rejects.toThrow(cpu!.engineSays!);
  });

  it("goes by a remote engine's own word when it has no image to look with", async () => {
    const engine = await privateEngine({ hide: ["pids"], image: false });
    const host = await diagnosis(engine, { remote: true }).finally(() => engine.down());
    expect([host.readFrom, faults(host)]).toEqual(["engine", { pids: "engine-reports-missing" }]);
  });
});
