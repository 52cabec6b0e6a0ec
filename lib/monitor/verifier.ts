import { LIMIT_NAMES, type Evidence, type Host, type LimitName, type Limits, type Verdict } from "../contract";
import type { RawEvidence } from "../kernel/source";
import type { Binding, ContainerCommands } from "../limits/binding";
import { bindingFor } from "../limits/bindings";
import { withContainerFixes } from "../limits/container-fixes";
import { EvidenceSet } from "../limits/evidence-set";
import { judge } from "../limits/judge";
import type { Ask } from "../limits/limit";
import type { Unavailable } from "../limits/unavailable";
import type { EngineConnection } from "./engine-connection";

/** Who wants which limits. Null for an observed container that nothing is expected of. */
export type Asks = { by: "request" | "expectation"; limits: Limits } | null;

type Group = "host" | "defaults" | "record" | "refusals" | "kernel" | "inside" | "stats" | "behaviour" | "unavailable";

/** Holds the evidence on one sandbox, and judges it again only when some of it has changed. */
export class Verifier {
  private readonly items = new Map<string, Evidence>();
  private readonly groups = new Map<Group, RawEvidence[]>();
  private readonly binding: Binding;
  private judged: Verdict[] | null = null;
  private judgedHost: Host | null = null;

  constructor(
    private readonly connection: Pick<EngineConnection, "host"> & {
      engine: Pick<EngineConnection["engine"], "facts" | "evidenceOn">;
    },
    private readonly hostName: string,
    private asks: Asks,
  ) {
    this.binding = bindingFor(connection.engine.facts);
  }

  /** Replaces one group of evidence. An item whose content is the same keeps the time at which it was first read. */
  set(group: Group, found: RawEvidence[]): void {
    const before = this.groups.get(group) ?? [];
    const same = (a: RawEvidence, b: RawEvidence | undefined): boolean =>
      a.key === b?.key && a.raw === b.raw && a.missing === b.missing;
    if (before.length === found.length && found.every((item, index) => same(item, before[index]))) return;

    const at = new Date().toISOString();
    const next = found.map(
      (item) => (same(item, this.items.get(item.key)) ? this.items.get(item.key) : null) ?? { ...item, at },
    );
    for (const { key } of before) this.items.delete(key);
    for (const item of next) this.items.set(item.key, item);
    this.groups.set(group, next);
    this.judged = null;
  }

  has(group: Group): boolean {
    return (this.groups.get(group)?.length ?? 0) > 0;
  }

  /** The container ended before its kernel files were read, so nothing here says anything of it. */
  get endedUnread(): boolean {
    return !this.has("kernel") && this.items.get("unavailable")?.raw === "ended-early";
  }

  hasFromKernel(key: string): boolean {
    return this.groups.get("kernel")?.some((item) => item.key === key) ?? false;
  }

  /** The engine's errors and warnings at create and start, by the limit that each is about. */
  setRefusals(refusals: ReadonlyMap<LimitName, string>): void {
    const found = [...refusals].map(([name, raw]): RawEvidence => ({
      key: `refusal/${name}`,
      source: "engine",
      path: "create",
      raw,
    }));
    this.set("refusals", found);
  }

  /** Why some kernel evidence is lacking, for any limit that turns out to need it. */
  setUnavailable(reason: Unavailable): void {
    this.set("unavailable", [{ key: "unavailable", source: "engine", path: "limitproof", raw: reason }]);
  }

  setAsks(asks: Asks): void {
    this.asks = asks;
    this.judged = null;
  }

  /** The same array comes back for as long as nothing has changed. */
  verdicts(): Verdict[] {
    const host = this.connection.host(this.hostName);
    if (host !== this.judgedHost) this.judged = null;
    this.judgedHost = host;
    if (this.judged) return this.judged;
    this.set("host", this.connection.engine.evidenceOn(host));
    const { binding, items } = this;
    const verdicts = LIMIT_NAMES.map((name) => judge(binding, name, this.askFor(name), items, host.controllers));
    return (this.judged = withContainerFixes(verdicts, new EvidenceSet(binding, items)));
  }

  commands(): ContainerCommands | null {
    return this.binding.commands(new EvidenceSet(this.binding, this.items));
  }

  private askFor(name: LimitName): Ask | "lifted" | null {
    const value = this.asks?.limits[name] ?? null;
    if (this.asks && value !== null) return { by: this.asks.by, value };
    return this.asks?.by === "request" ? "lifted" : null;
  }
}

/** The limits that are in force by request or by the container's own record. */
export function limitsIn(verdicts: readonly Verdict[], reading: "asked" | "recorded"): Limits {
  const entries = verdicts.map((verdict) => [
    verdict.limit,
    verdict[reading].kind === "value" ? verdict[reading].value : null,
  ]);
  return Object.fromEntries(entries) as Limits;
}
