import { isDeepStrictEqual } from "node:util";
import {
  LimitproofError,
  type Alert,
  type EngineView,
  type ExecutionSummary,
  type Service,
  type WebhookAttempt,
  type WebhookView,
} from "../contract";
import type { Policy } from "../policy/policy";
import type { AlertState, AlertStore } from "../store/alert-store";
import type { Recorder } from "../store/recorder";
import type { Logger } from "../util/logger";
import { within } from "../util/timeout";
import { AlertBook, type Situation } from "./alert-book";
import { failedVerdicts } from "./findings";
import { Outbox } from "./outbox";
import { messageFor, testMessage } from "./wording";

const LOOK_EVERY_MS = 1000;
const RECHECK_MS = 5000;

export interface AlertsDeps {
  policy: Pick<Policy, "alerts" | "webhooks">;
  store: AlertStore;
  recorder: Recorder;
  engines: () => EngineView[];
  services: () => Service[];
  /** Diagnoses an engine's host again. */
  recheck: (engine: string) => Promise<unknown>;
  log: Logger;
}

/** Looks at every engine and execution once a second, and tells the webhooks what has changed. */
export class Alerts {
  private readonly book: AlertBook;
  private readonly outboxes: Map<string, Outbox>;
  private readonly recent = new Map<string, ExecutionSummary>();
  private timer: NodeJS.Timeout | undefined;
  private baseUrl = "";
  private looking: Promise<void> | null = null;

  private constructor(
    private readonly deps: AlertsDeps,
    private saved: AlertState,
  ) {
    const { policy, log } = deps;
    this.book = new AlertBook(policy.alerts, saved);
    this.outboxes = new Map(
      policy.webhooks.map((hook) => {
        const pending = saved.deliveries.filter(({ webhook }) => webhook === hook.name);
        return [hook.name, new Outbox(hook, pending, log)];
      }),
    );
  }

  static async load(deps: AlertsDeps): Promise<Alerts> {
    return new Alerts(deps, await deps.store.load());
  }

  /** `baseUrl` is where people reach the dashboard, for links. */
  start(baseUrl: string): void {
    const { recorder, log } = this.deps;
    this.baseUrl = baseUrl;
    recorder.on("stored", (execution) => {
      if (failedVerdicts(execution).length > 0) this.recent.set(execution.id, execution);
    });
    this.timer = setInterval(() => {
      this.looking ??= this.look()
        .catch((error: unknown) => log.error({ err: error }, "cannot look for alerts"))
        .finally(() => (this.looking = null));
    }, LOOK_EVERY_MS);
  }

  get firing(): Alert[] {
    return this.book.firing;
  }

  webhooks(): WebhookView[] {
    return [...this.outboxes.values()].map((outbox) => outbox.view());
  }

  async test(name: string, by: string): Promise<WebhookAttempt> {
    const outbox = this.outboxes.get(name);
    if (outbox) return outbox.test(testMessage(name, by));
    throw new LimitproofError("not-found", `There is no webhook "${name}"; they are set in the --config file`);
  }

  /** Call while the engines are still connected. What is not delivered yet goes out at the next start. */
  async close(): Promise<void> {
    if (!this.timer) return;
    clearInterval(this.timer);
    await this.looking;
    this.judge();
    await Promise.all([...this.outboxes.values()].map((outbox) => outbox.close()));
    await this.save();
  }

  private situation(): Situation {
    const { recorder, engines, services } = this.deps;
    const running = recorder.unfinished().map(({ execution }) => execution);
    const recent = [...this.recent.values()];
    return {
      now: Date.now(),
      engines: engines(),
      running,
      recent,
      services: services(),
      storageFull: recorder.isStorageFull(),
    };
  }

  private async look(): Promise<void> {
    // A lost controller shows in its containers first, and would otherwise be one alert for each image.
    const rechecks = this.book.suspectEngines(this.situation()).map(this.deps.recheck);
    if (rechecks.length > 0) await within(RECHECK_MS, Promise.allSettled(rechecks));
    this.judge();
    await this.save();
    for (const outbox of this.outboxes.values()) outbox.send();
  }

  private judge(): void {
    const situation = this.situation();
    // A failure on an engine that has just gone is judged when it is back.
    const down = situation.engines.filter(({ reachable }) => !reachable).map(({ name }) => name);
    for (const { id, engine } of situation.recent) if (!down.includes(engine)) this.recent.delete(id);

    for (const change of this.book.update(situation)) {
      const { id, kind, engine, service, limits, cause } = change.alert;
      const fields = { alertId: id, kind, engine, service, limits, cause: cause.code };
      this.deps.log[change.status === "firing" ? "warn" : "info"](fields, `alert ${change.status}`);
      const message = messageFor(change, situation.now, this.baseUrl);
      for (const outbox of this.outboxes.values()) outbox.add(message);
    }
  }

  private async save(): Promise<void> {
    const deliveries = [...this.outboxes.values()].flatMap(({ pending }) => pending);
    const state = { ...this.book.state(), deliveries };
    if (isDeepStrictEqual(state, this.saved)) return;
    // With a full disk the messages still go out, and the next look tries to save again.
    await this.deps.store.save(state).then(
      () => (this.saved = state),
      (error: unknown) => this.deps.log.debug({ err: error }, "cannot store the alerts"),
    );
  }
}
