import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { LOAD_LABELS, PROVABLE_LIMITS, proofRunSchema, type ProofRun } from "../../lib/contract";
import { droppingEngine } from "../lab/dropping-engine";
import { lacks, sharedEngine } from "../lab/engines";
import { favour } from "../lab/favour";
import { eventually, verdictOf } from "../lab/looking";
import { namedToken } from "../lab/named-token";
import { startServer, type LabServer } from "../lab/server";

/** With the cause and what was seen of each proof that ended otherwise, so that a failure explains itself. */
function expectEvery({ proofs }: ProofRun, result: string) {
  expect(proofs.filter((proof) => proof.result !== result)).toEqual([]);
}

describe.skipIf(lacks("lab"))("proofs", { timeout: 240_000 }, () => {
  let server: LabServer;
  let dropping: Awaited<ReturnType<typeof droppingEngine>>;

  beforeAll(async () => {
    const kinds = [sharedEngine("ok"), sharedEngine("no-cpu"), sharedEngine("no-memory-pids")] as const;
    const [ok, noCpu, noMemoryPids] = await Promise.all(kinds);
    dropping = await droppingEngine(ok);
    const endFavour = await favour(ok);
    server = await startServer({ engines: { ok, noCpu, noMemoryPids } });
    return endFavour;
  });
  afterAll(async () => {
    await server.stop();
    dropping.close();
  });

  it("all hold on a healthy engine, show their progress, and are kept with the host's facts", async () => {
    const started = await server.client.prove({ wait: false });
    expect(started).toMatchObject({ engine: "ok", state: "running", summary: "0 of 10 done" });
    await expect(server.client.prove()).rejects.toMatchObject({ code: "conflict" });

    const summaries = new Set<string>();
    await expect
      .poll(
        async () => {
          const { state, summary } = await server.client.getProofRun(started.id);
          summaries.add(summary);
          return state;
        },
        { timeout: 200_000 },
      )
      .toBe("finished");
    const run = proofRunSchema.parse(await server.client.getProofRun(started.id));
    expectEvery(run, "holds");
    expect(run.proofs.map(({ limit }) => limit)).toEqual(PROVABLE_LIMITS);
    expect([...summaries]).toEqual(expect.arrayContaining(["1 of 10 done", "All 10 limits hold"]));

    const { facts, hosts } = (await server.client.listEngines())[0]!;
    expect(run).toMatchObject({ caller: "admin", engineFacts: facts, host: { controllers: hosts[0]!.controllers } });
    for (const { limit, control, limited } of run.proofs) {
      const legs = await Promise.all([control!, limited!].map((leg) => server.client.getExecution(leg.executionId)));
      expect(
        legs.map((leg) => verdictOf(leg, limit).status),
        limit,
      ).toEqual(["not-set", "enforced"]);
      expect(legs[1]!.request.labels[LOAD_LABELS.proofRun]).toBe(run.id);
    }
    await expect.poll(() => server.client.listSandboxes()).toEqual([]);
  });

  it("none holds when the same engine is never told of the limits", async () => {
    const careless = await startServer({ engines: { dropping } });
    const run = await careless.client.prove().finally(() => careless.stop());
    expectEvery(run, "does-not-hold");
    expect(run.summary).toBe("10 limits do not hold");
  });

  it("fail only where a controller is hidden, with the host's own cause and fix", async () => {
    const hidden = { noCpu: ["cpu"], noMemoryPids: ["memory", "pids"] } as const;
    for (const [engine, limits] of Object.entries(hidden)) {
      const { proofs, host } = await server.client.prove({ engine, limits: [...limits, "tmpfs"] });
      const faults = limits.map((limit) => host.controllers.find(({ name }) => name === limit)!);
      expect(faults[0]!.cause?.code).toBe("not-mounted-for-daemon");
      expect(proofs).toMatchObject([
        ...faults.map(({ cause, fix }) => ({ result: "does-not-hold", cause, fix })),
        { limit: "tmpfs", result: "holds" },
      ]);
    }
  });

  it("are an admin's to start, take no image, and name what can be proved", async () => {
    const { client: agent } = await namedToken(server, "agent", "run");
    await expect(agent.prove()).rejects.toMatchObject({ code: "forbidden" });
    await expect(agent.startDemo({ demo: "defaults", leg: "control" })).rejects.toMatchObject({ code: "forbidden" });
    await expect(server.client.prove({ image: "mine" } as object)).rejects.toThrow("image");
    await expect(server.client.prove({ limits: ["swap" as "cpu"] })).rejects.toThrow(/limits.*readOnlyRoot/);
    await expect(server.client.prove({ engine: "elsewhere" })).rejects.toThrow("noCpu");
  });

  it("outlive the server, and one that a crash cut short is inconclusive", async () => {
    const done = await server.client.prove({ limits: ["tmpfs"] });
    const { id } = await server.client.prove({ limits: ["cpu"], wait: false });
    await eventually(async () => Boolean((await server.client.getProofRun(id)).proofs[0]!.control));
    await server.stop("SIGKILL");

    server = await startServer({ engines: { ok: await sharedEngine("ok") }, dataDir: server.dataDir });
    const [cut, kept] = (await server.client.listProofRuns({ engine: "ok" })).items;
    expect(kept).toEqual(done);
    expect(cut).toMatchObject({
      id,
      state: "finished",
      proofs: [{ result: "inconclusive", cause: { code: "interrupted" } }],
    });
  });
});
