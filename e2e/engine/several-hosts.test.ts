import { mkdtempSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { examine } from "../../lib/cli/doctor/examine";
import { Client } from "../../lib/client";
import { dockerEndpoints } from "../../lib/docker/endpoints";
import { DEFAULT_POLICY } from "../../lib/policy/policy";
import { startServer, type RunningServer } from "../../lib/server/server";
import { createLogger } from "../../lib/util/logger";
import { lacks, sharedEngine, TEST_IMAGE, type LabEngine } from "../lab/engines";
import { joinedEndpoint } from "../lab/joined-engine";
import { runFolder } from "../lab/lab-run";
import { ADMIN_TOKEN } from "../lab/server";

describe.skipIf(lacks("lab"))("an engine with a healthy host, and a smaller one that has no cpu controller", () => {
  let daemons: Record<"healthy" | "broken", LabEngine>;
  let server: RunningServer;
  let client: Client;

  beforeAll(async () => {
    daemons = { healthy: await sharedEngine("ok"), broken: await sharedEngine("no-cpu") };
    const [dataDir, log] = [mkdtempSync(join(runFolder(), "data-")), createLogger("silent")];
    const member = (name: keyof typeof daemons, cpus: number) => {
      const [endpoint] = dockerEndpoints([{ name: "both", url: daemons[name].url, origin: "flag" }], { dataDir, log });
      return { name, cpus, endpoint: endpoint! };
    };
    const endpoint = joinedEndpoint([member("healthy", 64), member("broken", 1)]);
    const policy = { ...DEFAULT_POLICY, pool: { ...DEFAULT_POLICY.pool, size: 0 } };
    const site = { host: "127.0.0.1", port: 0, adminToken: ADMIN_TOKEN };
    server = await startServer({ ...site, dataDir, findEngines: () => [endpoint], policy, log });
    client = new Client({ url: server.url, token: ADMIN_TOKEN });
  });
  afterAll(() => server.close());

  it("runs code on the host that the engine chooses, and bounds a request by the largest", async () => {
    expect(await client.run({ code: "print(6 * 7)" })).toMatchObject({
      stdout: "42\n",
      assurance: "held",
      host: "healthy",
      engineFacts: { hostName: "healthy", cpus: 64 },
    });
    await expect(client.run({ code: "pass", limits: { cpu: 65 } })).rejects.toThrow("ask for 64 or less");
  });

  it("judges each container by its own host, and names that in its execution and the metrics", async () => {
    const start = (host: keyof typeof daemons) =>
      daemons[host].docker("run", "--detach", "--network", "none", "--name", host, TEST_IMAGE, "sleep", "60");
    await Promise.all([start("healthy"), start("broken")]);
    const seen = async () =>
      (await client.listExecutions({ kind: "observed", state: "running" })).items
        .filter(({ containerName }) => containerName! in daemons)
        .map(({ containerName, host, engineFacts, verdicts }) => {
          const { mayBeDropped } = verdicts.find(({ limit }) => limit === "cpu")!;
          return [containerName, host, engineFacts?.cpus, mayBeDropped];
        })
        .sort();
    await expect.poll(seen).toEqual([
      ["broken", "broken", 1, true],
      ["healthy", "healthy", 64, false],
    ]);
    const metrics = await fetch(`${server.url}/metrics`, { headers: { authorization: `Bearer ${ADMIN_TOKEN}` } });
    expect((await metrics.text()).match(/^limitproof_controller_available.*"cpu".*/gm)).toEqual([
      'limitproof_controller_available{engine="both",host="healthy",controller="cpu"} 1',
      'limitproof_controller_available{engine="both",host="broken",controller="cpu"} 0',
    ]);
  });

  it("proves one host at a time, with both legs on it", async () => {
    await expect(client.prove({ limits: ["pids"] })).rejects.toThrow(/^host: .* healthy, broken$/);
    const run = await client.prove({ host: "broken", limits: ["pids", "cpuset"] });
    expect(run).toMatchObject({
      host: { name: "broken" },
      engineFacts: { hostName: "broken" },
      proofs: [{ result: "holds" }, { result: "not-available", cause: { code: "one-cpu" } }],
    });
    const { control, limited } = run.proofs[0]!;
    for (const leg of [control, limited]) expect((await client.getExecution(leg!.executionId)).host).toBe("broken");
  });

  it("fails the doctor and raises an alert for the broken host alone", async () => {
    expect(await examine(server.app, {})).toMatchObject({ exitCode: 1, engines: [{ strict: { basis: "sandbox" } }] });
    const ofLimits = () => server.app.alerts.firing.filter(({ limits }) => limits.length > 0);
    await expect.poll(ofLimits).toMatchObject([{ host: "broken", limits: ["cpu"] }]);
  });
});
