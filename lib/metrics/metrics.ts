import { Counter, Gauge, Histogram, Registry } from "prom-client";
import {
  ALERT_KINDS,
  ATTENTION_KINDS,
  everFailed,
  kindSchema,
  LIMIT_NAMES,
  outcomeSchema,
  verdictStatusSchema,
  type Alert,
  type EngineView,
  type Sandbox,
  type Service,
  type WebhookView,
} from "../contract";
import type { Recorder } from "../store/recorder";
import type { Recording } from "../store/recording";
import { VERSION } from "../util/version";
import { addProcessMetrics } from "./process-metrics";

export interface MetricsDeps {
  engines: () => EngineView[];
  sandboxes: () => Sandbox[];
  services: () => Service[];
  recorder: Recorder;
  alerts: { firing: Alert[]; webhooks: () => WebhookView[] };
  viewers: () => number;
  databaseBytes: () => Promise<number>;
}

type Series = [labels: Record<string, string>, value: number];

const MOST_SICK_SERIES = 1000;
/** The host of an execution that ended before it had a sandbox. Prometheus takes an empty label for none. */
const NO_HOST = "";
const SECONDS = [0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 300];

/**
 * Prometheus metrics. Every label comes from the configuration or from a closed list, never from a container or a
 * request, so each host has a fixed number of series. The exception is `service_attention`, which is capped.
 */
export class Metrics {
  private readonly registry = new Registry();
  private readonly startSeries: (engine: string, host: string) => void;
  readonly contentType = this.registry.contentType;

  constructor(private readonly deps: MetricsDeps) {
    this.gauge("build_info", "The version that is running.", ["version"], () => [[{ version: VERSION }, 1]]);
    this.addEngines();
    this.addSandboxes();
    this.addServices();
    this.startSeries = this.addExecutions();
    this.gauge("alerts_firing", "Alerts that are not resolved.", ["kind"], () =>
      ALERT_KINDS.map((kind) => [{ kind }, deps.alerts.firing.filter((alert) => alert.kind === kind).length]),
    );
    this.gauge("webhook_pending_messages", "Messages that a webhook has not accepted yet.", ["webhook"], () =>
      deps.alerts.webhooks().map(({ name, pending }) => [{ webhook: name }, pending]),
    );
    this.gauge("viewers", "Open streams of /events.", [], () => [[{}, deps.viewers()]]);
    this.gauge("database_bytes", "The size of the database.", [], async () => [[{}, await deps.databaseBytes()]]);
    addProcessMetrics(this.registry);
  }

  text(): Promise<string> {
    // A series that starts at 1 hides its first increase from rate(), and an engine can be discovered at any time.
    for (const { name, hosts } of this.deps.engines()) {
      for (const host of [NO_HOST, ...hosts.map((each) => each.name)]) this.startSeries(name, host);
    }
    return this.registry.metrics();
  }

  private addEngines(): void {
    const { engines } = this.deps;
    this.gauge("engine_reachable", "1 while the engine answers.", ["engine"], () =>
      engines().map(({ name, reachable }) => [{ engine: name }, Number(reachable)]),
    );
    const help = "1 if the engine has the controller and 0 if not. Absent while that is unknown.";
    this.gauge("controller_available", help, ["engine", "host", "controller"], () =>
      engines().flatMap(({ name: engine, reachable, hosts }) =>
        hosts
          .flatMap(({ name: host, controllers }) => controllers.map((controller) => ({ ...controller, host })))
          .filter(({ status }) => reachable && status !== "unknown")
          .map(({ name, host, status }): Series => [
            { engine, host, controller: name },
            Number(status === "available"),
          ]),
      ),
    );
    this.gauge("idle_sandboxes", "Warm sandboxes that wait for code.", ["engine"], () =>
      engines().map(({ name, idleSandboxes }) => [{ engine: name }, idleSandboxes]),
    );
  }

  /** An engine that does not answer has no series here: what runs on it is unknown, not zero. */
  private addSandboxes(): void {
    const perHost = (make: (running: Sandbox[]) => Series[]) => (): Series[] => {
      const all = this.deps.sandboxes();
      return this.deps.engines().flatMap(({ name: engine, reachable, hosts }) => {
        const ofEngine = all.filter((sandbox) => sandbox.engine === engine);
        return (reachable ? hosts : []).flatMap(({ name: host }) =>
          make(ofEngine.filter((sandbox) => sandbox.host === host)).map(([labels, value]): Series => [
            { engine, ...labels, host },
            value,
          ]),
        );
      });
    };
    const byKind = (running: Sandbox[]): Series[] =>
      kindSchema.options.map((kind) => [{ kind }, running.filter((each) => each.kind === kind).length]);
    const flagged = (running: Sandbox[]): Series[] =>
      byKind(running.filter(({ verdicts }) => verdicts.some((verdict) => verdict.flagged)));
    const byVerdict = (running: Sandbox[]): Series[] =>
      LIMIT_NAMES.flatMap((limit) => {
        const statuses = running.map(({ verdicts }) => verdicts.find((verdict) => verdict.limit === limit)?.status);
        return verdictStatusSchema.options.map((status): Series => [
          { limit, status },
          statuses.filter((each) => each === status).length,
        ]);
      });

    this.gauge("sandboxes", "Running sandboxes.", ["engine", "kind", "host"], perHost(byKind));
    this.gauge(
      "flagged_sandboxes",
      "Running sandboxes that are flagged.",
      ["engine", "kind", "host"],
      perHost(flagged),
    );
    const labels = ["engine", "limit", "status", "host"];
    this.gauge("verdicts", "Running sandboxes by the status of each limit.", labels, perHost(byVerdict));
  }

  private addServices(): void {
    const { engines, services } = this.deps;
    const sick = (): { engine: string; group: string; service: string; kind: string }[] =>
      services().flatMap(({ engine, group, name, attention }) =>
        attention.map(({ kind }) => ({ engine, group: group ?? "", service: name, kind })),
      );
    this.gauge("services_needing_attention", "Services that need each kind of attention.", ["engine", "kind"], () => {
      const all = sick();
      return engines()
        .filter(({ reachable }) => reachable)
        .flatMap(({ name: engine }) =>
          ATTENTION_KINDS.map((kind): Series => [
            { engine, kind },
            all.filter((each) => each.engine === engine && each.kind === kind).length,
          ]),
        );
    });
    this.gauge(
      "service_attention",
      "1 while a service needs this attention.",
      ["engine", "group", "service", "kind"],
      () =>
        sick()
          .slice(0, MOST_SICK_SERIES)
          .map((labels) => [labels, 1]),
    );
  }

  /** Returns what gives one host's series their zeroes. */
  private addExecutions(): (engine: string, host: string) => void {
    const { engines, recorder } = this.deps;
    const registers = [this.registry];
    this.gauge("queued_executions", "Executions that wait for a sandbox.", ["engine"], () =>
      engines().map(({ name }) => [{ engine: name }, this.queued(name)]),
    );
    const counter = (name: string, help: string, labelNames: string[]): Counter =>
      new Counter({ name: `limitproof_${name}`, help, labelNames, registers });
    const histogram = (name: string, help: string): Histogram =>
      new Histogram({ name: `limitproof_${name}`, help, labelNames: ["engine", "host"], buckets: SECONDS, registers });
    const ended = counter("executions_total", "Finished executions.", ["engine", "kind", "outcome", "host"]);
    const failed = counter("limit_failures_total", "Finished executions that had this limit flagged.", [
      "engine",
      "limit",
      "host",
    ]);
    const waited = histogram("execution_wait_seconds", "From a request to the release of its code.");
    const ran = histogram("execution_run_seconds", "From the release of code to its end.");

    const started = new Set<string>();
    const start = (engine: string, host: string): void => {
      const key = JSON.stringify([engine, host]);
      if (started.has(key)) return;
      started.add(key);
      for (const limit of LIMIT_NAMES) failed.inc({ engine, limit, host }, 0);
      for (const kind of kindSchema.options) {
        for (const outcome of outcomeSchema.options) ended.inc({ engine, kind, outcome, host }, 0);
      }
      if (host !== NO_HOST) for (const each of [waited, ran]) each.zero({ engine, host });
    };
    recorder.on("stored", ({ engine, kind, outcome, verdicts, createdAt, startedAt, usage, ...execution }) => {
      if (outcome === null) return;
      const host = execution.host ?? NO_HOST;
      start(engine, host);
      ended.inc({ engine, kind, outcome, host });
      for (const { limit } of verdicts.filter(everFailed)) failed.inc({ engine, limit, host });
      if (kind !== "managed" || startedAt === null) return;
      waited.observe({ engine, host }, (Date.parse(startedAt) - Date.parse(createdAt)) / 1000);
      if (usage.wallMs !== null) ran.observe({ engine, host }, usage.wallMs / 1000);
    });
    return start;
  }

  private queued(engine: string): number {
    const isQueued = ({ execution }: Recording): boolean => execution.engine === engine && execution.state === "queued";
    return this.deps.recorder.unfinished().filter(isQueued).length;
  }

  private gauge(name: string, help: string, labelNames: string[], read: () => Series[] | Promise<Series[]>): void {
    new Gauge({
      name: `limitproof_${name}`,
      help,
      labelNames,
      registers: [this.registry],
      async collect() {
        const series = await read();
        this.reset();
        for (const [labels, value] of series) this.set(labels, value);
      },
    });
  }
}
