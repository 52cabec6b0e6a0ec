import type { Evidence } from "../contract";
import type { Binding, RecordedSettings } from "./binding";

/**
 * The evidence on one sandbox, as one judgement sees it. It notes what was looked up, so that the verdict
 * carries exactly what it rests on and can be judged again from that alone.
 *
 * Keys: `cgroup/FILE`, `above/LEVEL/FILE`, `proc/FILE`, `proc/status/N` for each other kind of process,
 * `proc/processes`, `proc/binds`, `proc/disks`, `proc/namespaces`, `host/swap`, `host/disks`, `host/sockets`,
 * `inspect/FIELD`, `engine/FIELD`, `refusal/LIMIT`, `stats/LIMIT`, `behaviour/LIMIT`, and `unavailable`, which says why
 * the kernel was not read.
 */
export class EvidenceSet {
  readonly record: RecordedSettings;

  constructor(
    readonly binding: Binding,
    private readonly items: ReadonlyMap<string, Evidence>,
    private readonly seen = new Set<Evidence>(),
  ) {
    this.record = binding.settings(this);
  }

  /** The same evidence once for each other kind of process, with that one's status in place of the main process's. */
  otherProcesses(): EvidenceSet[] {
    return [...this.items.values()]
      .filter(({ key }) => key.startsWith("proc/status/"))
      .sort((a, b) => (a.key < b.key ? -1 : 1))
      .map((status) => new EvidenceSet(this.binding, new Map(this.items).set("proc/status", status), this.seen));
  }

  get cited(): Evidence[] {
    return [...this.seen];
  }

  get(key: string): Evidence | undefined {
    const item = this.items.get(key);
    if (item) this.seen.add(item);
    return item;
  }

  text(key: string): string | undefined {
    const item = this.get(key);
    return item?.missing ? undefined : item?.raw;
  }

  number(key: string): number | undefined {
    const value = parseFloat(this.text(key) ?? "");
    return Number.isFinite(value) ? value : undefined;
  }

  /** The key prefixes, such as "above/1/", of the parent cgroups that restrict this file. */
  levelsAbove(file: string): string[] {
    const keys = [...this.items.keys()].filter((key) => key.startsWith("above/") && key.endsWith(`/${file}`));
    return keys.sort().map((key) => key.slice(0, -file.length));
  }
}
