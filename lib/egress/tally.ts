import {
  formatDestination,
  type Destination,
  type EgressContact,
  type EgressEntry,
  type EgressRefusal,
} from "../contract";
import type { EgressRules } from "../policy/egress-rules";

/** Allowed and refused hosts each have this much of the log, so that a flood of one kind cannot hide the other. */
export const MAX_LOGGED_HOSTS = 100;
const REPORT_EVERY_MS = 1000;

export type Direction = "bytesOut" | "bytesIn";

/** Where one execution's traffic is written down. */
export interface EgressRecord {
  addEvent(
    event: { type: "egress"; data: EgressContact } | { type: "notice"; data: { code: string; message: string } },
  ): void;
  noteEgress(egress: EgressEntry[]): void;
}

/** Counts what one execution calls, and holds it to its caps. Disposing of it writes the totals. */
export class Tally implements Disposable {
  private readonly entries = new Map<string, EgressEntry>();
  private readonly admitted = new Set<string>();
  /** Requests whose name has gone to the resolver, and that have no entry yet. */
  private readonly undecided = new Set<Destination>();
  private readonly noticed = new Set<string>();
  private readonly timer = setInterval(() => this.report(), REPORT_EVERY_MS);
  private requests = 0;
  private bytes = 0;
  private refusedHosts = 0;
  private changed = false;

  constructor(
    private readonly record: EgressRecord,
    private readonly rules: EgressRules,
  ) {}

  /** Counts a request for a listed host against the caps, and says which one it is past. */
  admit(destination: Destination): EgressRefusal | null {
    const key = formatDestination(destination);
    if (this.requests >= this.rules.maxRequests) return "request-cap";
    if (this.bytes >= this.rules.maxBytes) return "transfer-cap";
    // A host that the log has no room for is not reached.
    if (this.admitted.size >= MAX_LOGGED_HOSTS && !this.admitted.has(key)) return "host-cap";
    this.requests++;
    this.admitted.add(key);
    this.undecided.add(destination);
    return null;
  }

  allow(destination: Destination): void {
    this.undecided.delete(destination);
    this.entryOf(destination, null).requests++;
  }

  refuse(destination: Destination, reason: EgressRefusal): void {
    this.undecided.delete(destination);
    if (!this.entries.has(keyOf(destination, reason)) && ++this.refusedHosts > MAX_LOGGED_HOSTS) {
      return this.notice("egress-log-full", `Only the first ${MAX_LOGGED_HOSTS} refused hosts are listed.`);
    }
    this.entryOf(destination, reason).requests++;
  }

  fail(destination: Destination, failure: string): void {
    this.entryOf(destination, null).failure = failure;
  }

  /** Whether these bytes may pass. Once some may not, none may. */
  carry(destination: Destination, direction: Direction, count: number): boolean {
    this.bytes += count;
    const fits = this.bytes <= this.rules.maxBytes;
    if (fits) this.entryOf(destination, null)[direction] += count;
    else this.refuse(destination, "transfer-cap");
    return fits;
  }

  /** Adds a notice, once for each code. */
  notice(code: string, message: string): void {
    if (!this.noticed.has(code)) this.record.addEvent({ type: "notice", data: { code, message } });
    this.noticed.add(code);
  }

  [Symbol.dispose](): void {
    clearInterval(this.timer);
    for (const destination of this.undecided) {
      this.fail(destination, "UNRESOLVED");
      this.allow(destination);
    }
    this.report();
  }

  private entryOf({ host, port }: Destination, reason: EgressRefusal | null): EgressEntry {
    const key = keyOf({ host, port }, reason);
    this.changed = true;
    const known = this.entries.get(key);
    if (known) return known;
    const contact = { host, port, allowed: reason === null, reason };
    const entry = { ...contact, requests: 0, bytesOut: 0, bytesIn: 0, failure: null };
    this.entries.set(key, entry);
    this.record.addEvent({ type: "egress", data: contact });
    // The entry is stored with its event, so that the two agree even after a crash.
    this.report();
    this.changed = true;
    return entry;
  }

  private report(): void {
    if (this.changed) this.record.noteEgress([...this.entries.values()].map((entry) => ({ ...entry })));
    this.changed = false;
  }
}

const keyOf = (destination: Destination, reason: EgressRefusal | null): string =>
  `${formatDestination(destination)} ${reason}`;
