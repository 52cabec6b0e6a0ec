import { hostsFor, type Alert, type EngineView, type ExecutionSummary, type Service } from "../contract";
import type { Policy } from "../policy/policy";
import type { AlertState } from "../store/alert-store";
import { newId } from "../util/new-id";
import {
  controllersOf,
  failedLimits,
  lostControllers,
  merged,
  STORAGE_FULL,
  union,
  unreachableFinding,
  type Finding,
} from "./findings";
import { sickService } from "./service-alerts";

/** A cause that comes back within this time, as from a failing cron job, must then stay away as long. */
const RECURRING_MS = 60 * 60_000;

export interface Situation {
  now: number;
  engines: EngineView[];
  running: ExecutionSummary[];
  /** Executions that were flagged since the last look, and may be over. */
  recent: ExecutionSummary[];
  services: Service[];
  storageFull: boolean;
}

export type Resolution = "mended" | "gone" | "unwatched";
export type Change = { status: "firing"; alert: Alert } | { status: "resolved"; alert: Alert; how: Resolution };

interface Entry extends Pick<Finding, "subject" | "explains"> {
  alert: Alert;
  recurring: boolean;
}

/** An alert that 0.1.0 stored names no host. */
function storedEntry(json: string): Entry {
  const entry = JSON.parse(json) as Entry;
  return { ...entry, alert: { ...entry.alert, host: entry.alert.host ?? null } };
}

const explained = ({ explains }: Entry, { limits }: Finding): boolean =>
  limits.every((name) => explains.includes(name));

/** Decides when an alert fires and when it is resolved. It reads no clock and sends nothing. */
export class AlertBook {
  private readonly open: Map<string, Entry>;
  private readonly seen = new Map<string, Set<string>>();
  private readonly last = new Map<string, { at: number; executionId: string | undefined }>();
  private readonly resolvedAt = new Map<string, number>();

  constructor(
    private readonly rules: Policy["alerts"],
    saved: Omit<AlertState, "deliveries">,
  ) {
    this.open = new Map(saved.open.map(({ key, json }) => [key, storedEntry(json)]));
    for (const { engine, name } of saved.controllers) this.seenOn(engine).add(name);
  }

  get firing(): Alert[] {
    return [...this.open.values()].map(({ alert }) => alert);
  }

  state(): Omit<AlertState, "deliveries"> {
    return {
      open: [...this.open].map(([key, entry]) => ({ key, json: JSON.stringify(entry) })),
      controllers: [...this.seen].flatMap(([engine, names]) => [...names].map((name) => ({ engine, name }))),
    };
  }

  /** The engines on which a container is about to be blamed for the first time. */
  suspectEngines(situation: Situation): string[] {
    const fresh = [...this.find(situation).values()].filter(({ key }) => !this.open.has(key));
    return [...new Set(fresh.filter(({ subject }) => subject === "container").flatMap(({ engine }) => engine ?? []))];
  }

  update(situation: Situation): Change[] {
    const { now, engines } = situation;
    for (const engine of engines) {
      for (const { name, status } of controllersOf(engine.hosts))
        if (status === "available") this.seenOn(engine.name).add(name);
    }
    for (const [key, at] of this.resolvedAt) if (now - at > RECURRING_MS) this.resolvedAt.delete(key);

    const findings = this.find(situation);
    if (situation.storageFull) findings.set(STORAGE_FULL.key, STORAGE_FULL);
    const changes = [...findings.values()].flatMap((finding) => this.note(finding, situation));
    for (const [key, entry] of this.open) {
      const how = findings.has(key) ? null : this.resolution(key, entry, situation);
      if (!how) continue;
      this.open.delete(key);
      this.last.delete(key);
      if (how === "gone" || entry.subject === "service") this.resolvedAt.set(key, now);
      changes.push({ status: "resolved", alert: entry.alert, how });
    }
    return changes;
  }

  private find({ now, engines, running, recent, services }: Situation): Map<string, Finding> {
    // Each engine goes through these lists, which are thousands long before they are filtered.
    const executions = [...running, ...recent].filter(({ verdicts }) => verdicts.some(({ flagged }) => flagged));
    const needy = services.filter(({ attention }) => attention.length > 0);
    return merged(
      engines.flatMap((engine) => {
        if (!engine.reachable) {
          return now - Date.parse(engine.since) >= this.rules.engineDownMs ? [unreachableFinding(engine)] : [];
        }
        const own = executions.filter((execution) => execution.engine === engine.name);
        const failed = own.flatMap((execution) => failedLimits(engine, execution));
        const sick = needy
          .filter((service) => service.engine === engine.name)
          .flatMap((service) => sickService(service, this.rules, now, (key) => this.open.has(key)));
        return [...lostControllers(engine, this.seenOn(engine.name)), ...failed, ...sick];
      }),
    );
  }

  /** An open alert speaks again only when its cause spreads to another limit, or its service goes down. */
  private note(finding: Finding, { now, engines }: Situation): Change[] {
    const { key: ownKey, subject, explains, ...found } = finding;
    const key = this.open.has(ownKey) ? ownKey : (this.sameFault(finding, engines) ?? ownKey);
    const earlier = this.open.get(key);
    const wentDown = subject === "service" && found.cause.code === "down" && earlier?.alert.cause.code !== "down";
    const alert: Alert = earlier
      ? { ...earlier.alert, limits: union(earlier.alert.limits, found.limits), ...(wentDown && { cause: found.cause }) }
      : { id: newId(), ...found, since: new Date(now).toISOString() };
    const recurring = earlier?.recurring ?? this.resolvedAt.has(key);
    this.open.set(key, { alert, subject, explains: union(earlier?.explains ?? [], explains), recurring });
    this.last.set(key, { at: now, executionId: found.example?.executionId });
    return earlier && explained(earlier, finding) && !wentDown ? [] : [{ status: "firing", alert }];
  }

  /** A host's fault changes its name while it is being mended: not delegated, and then not restarted. */
  private sameFault(finding: Finding, engines: EngineView[]): string | undefined {
    const hosts = engines.find(({ name }) => name === finding.engine)?.hosts ?? [];
    const isHere = ({ engine, host }: Alert): boolean =>
      engine === finding.engine && hostsFor(hosts, host).some(({ name }) => name === finding.host);
    const same = (entry: Entry): boolean =>
      entry.subject === "host" && isHere(entry.alert) && explained(entry, finding);
    return finding.subject === "host" ? [...this.open].find(([, entry]) => same(entry))?.[0] : undefined;
  }

  /** Only what is seen to be over is resolved: an engine or a limit that cannot be read keeps its alert. */
  private resolution(key: string, { alert, subject, recurring }: Entry, situation: Situation): Resolution | null {
    const { now, engines, running } = situation;
    if (subject === "storage") return "mended";
    const engine = engines.find(({ name }) => name === alert.engine);
    if (!engine) return "unwatched";
    if (subject === "connection") return engine.reachable ? "mended" : null;
    const last = this.last.get(key) ?? { at: now, executionId: alert.example?.executionId };
    this.last.set(key, engine.reachable ? last : { ...last, at: now });
    if (!engine.reachable) return null;

    if (subject === "host") {
      const needed = controllersOf(hostsFor(engine.hosts, alert.host)).filter(({ limits }) =>
        limits.some((name) => alert.limits.includes(name)),
      );
      return needed.length > 0 && needed.every(({ status }) => status === "available") ? "mended" : null;
    }
    if (subject === "service") {
      const runs = situation.services.some(
        (each) =>
          each.engine === alert.engine && each.group === alert.service?.group && each.name === alert.service.name,
      );
      // Kills and restarts lapse by themselves, and a slow leak would otherwise fire and resolve all night.
      const mayRecur = recurring && runs && ["oom-killed", "restarting"].includes(alert.cause.code);
      if (now - last.at < Math.max(this.rules.resolveMs, mayRecur ? RECURRING_MS : 0)) return null;
      return runs ? "mended" : "gone";
    }
    const culprit = running.find(({ id }) => id === last.executionId);
    if (culprit) {
      const failed = culprit.verdicts.filter(({ limit }) => alert.limits.includes(limit));
      return failed.some(({ flagged, status }) => flagged || status === "unverified") ? null : "mended";
    }
    return now - last.at >= Math.max(this.rules.resolveMs, recurring ? RECURRING_MS : 0) ? "gone" : null;
  }

  private seenOn(engine: string): Set<string> {
    const names = this.seen.get(engine) ?? new Set();
    this.seen.set(engine, names);
    return names;
  }
}
