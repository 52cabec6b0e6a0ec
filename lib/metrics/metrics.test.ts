import { expect, it, onTestFinished } from "vitest";
import type { EngineView } from "../contract";
import { scratchStore } from "../store/fixtures/scratch-store";
import { Metrics, type MetricsDeps } from "./metrics";

it("starts the counters of an engine that is discovered later at zero, so that its first failure is an increase", async () => {
  const store = await scratchStore();
  onTestFinished(() => store.discard());
  const engines: EngineView[] = [];
  const alerts = { firing: [], webhooks: () => [] };
  const deps: MetricsDeps = {
    engines: () => engines,
    recorder: store.recorder,
    sandboxes: () => [],
    services: () => [],
    alerts,
    viewers: () => 0,
    databaseBytes: async () => 0,
  };
  const metrics = new Metrics(deps);
  expect(await metrics.text()).not.toContain('engine="late"');

  const hosts: object[] = [];
  engines.push({ name: "late", reachable: false, hosts, idleSandboxes: 0 } as unknown as EngineView);
  expect(await metrics.text()).toContain('executions_total{engine="late",kind="managed",outcome="refused",host=""} 0');

  hosts.push({ name: "box", controllers: [] });
  const text = await metrics.text();
  expect(text).toContain('limitproof_limit_failures_total{engine="late",limit="memory",host="box"} 0');
  expect(text).toContain('limitproof_executions_total{engine="late",kind="managed",outcome="refused",host="box"} 0');
  expect(text).toContain('limitproof_execution_run_seconds_count{engine="late",host="box"} 0');
});
