import { formatLimit, formatList, type IoRate, type LimitValue, type Reading } from "../../contract";
import type { EvidenceSet } from "../evidence-set";
import type { Ask, Limit, Review } from "../limit";
import { visibleMounts } from "../mounts";
import { parseCeiling } from "../parse/cgroup";
import { holdsFiles } from "../parse/mountinfo";
import { UNKNOWN, UNLIMITED, value } from "../readings";

/** Each rate's file on cgroup v1, and its key in io.max on v2. */
const RATES: Record<IoRate, { v1: string; v2: string }> = {
  readBps: { v1: "blkio.throttle.read_bps_device", v2: "rbps" },
  writeBps: { v1: "blkio.throttle.write_bps_device", v2: "wbps" },
  readIops: { v1: "blkio.throttle.read_iops_device", v2: "riops" },
  writeIops: { v1: "blkio.throttle.write_iops_device", v2: "wiops" },
};
const RATE_NAMES = Object.keys(RATES) as IoRate[];

const entries = (rates: LimitValue<"io">): [IoRate, number][] => Object.entries(rates) as [IoRate, number][];
const ascending = (rules: (number | null)[]): number[] =>
  rules.filter((rule): rule is number => rule !== null && rule > 0 && rule < Infinity).sort((a, b) => a - b);

/** One rule a disk, tightest first. */
function recordedRules(evidence: EvidenceSet, rate: IoRate): number[] | undefined {
  const rules = evidence.record.diskRates(rate);
  return rules && ascending(rules.map(({ amount }) => amount));
}

const recordedDisks = (evidence: EvidenceSet, rate: IoRate): string[] =>
  (evidence.record.diskRates(rate) ?? []).map(({ disk }) => disk);

/** The host's disks that the record gives no rule. A path such as /dev/disk/by-id/X is a link, and may be any one of them. */
function unnamedDisks(evidence: EvidenceSet, rate: IoRate): string[] {
  const paths = recordedDisks(evidence, rate);
  const open = (evidence.text("host/disks")?.split(" ") ?? []).filter((disk) => !paths.includes(disk));
  return open.length > paths.filter((path) => !/^\/dev\/[^/]+$/.test(path)).length ? open : [];
}

/** The kernel's rules, by device number. */
function ruledDevices(evidence: EvidenceSet, rate: IoRate): Map<string, number> | undefined {
  const unified = evidence.get("cgroup/io.max");
  const file = unified ?? evidence.get(`cgroup/${RATES[rate].v1}`);
  const rule = unified ? new RegExp(`^(\\S+).* ${RATES[rate].v2}=(\\S+)`) : /^(\d+:\d+) (\d+)$/;
  const rules = file?.raw.split("\n").flatMap((line): [string, number][] => {
    const [, device = "", amount = ""] = rule.exec(line) ?? [];
    return ascending([parseCeiling(amount)]).map((each) => [device, each]);
  });
  return rules && new Map(rules);
}

function kernelRules(evidence: EvidenceSet, rate: IoRate): number[] | undefined {
  const rules = ruledDevices(evidence, rate);
  return rules && ascending([...rules.values()]);
}

/** Without the host's /sys, a mount's disk is known only if the mount is straight on a device that has a rule. */
function disksByMounts(evidence: EvidenceSet, ruled: Map<string, number> | undefined): string[] | undefined {
  const mounts = [...visibleMounts(evidence).values()].filter((mount) => holdsFiles(mount) && mount.type !== "tmpfs");
  if (mounts.length === 0) return undefined;
  return mounts.map(
    ({ readOnly, device, source }) => `${readOnly ? "ro" : "rw"} ${ruled?.has(device) ? `${device}=${source}` : "?"}`,
  );
}

/**
 * The disks under the container's mounts, by whether this rate covers them; null if they are not all known. A line of
 * `proc/disks` is a mount's mode and then the devices that its data passes through, and a rule on any of them counts.
 */
function usedDisks(evidence: EvidenceSet, rate: IoRate): { open: string[]; covered: string[] } | null {
  const ruled = ruledDevices(evidence, rate);
  const lines = evidence.text("proc/disks")?.split("\n") ?? disksByMounts(evidence, ruled);
  const used = lines?.filter((line) => line.startsWith(rate.startsWith("write") ? "rw " : "r"));
  if (!used || used.some((line) => line.endsWith("?"))) return null;
  const disks = { open: [] as string[], covered: [] as string[] };
  for (const line of used) {
    const devices = line
      .split(" ")
      .slice(1)
      .map((device) => device.split("="));
    disks[devices.some(([number = ""]) => ruled?.has(number)) ? "covered" : "open"].push(devices.at(-1)?.[1] ?? "");
  }
  return disks;
}

/** Whether the rates reach every disk that the container uses. */
function coverage(evidence: EvidenceSet, ask: Ask<"io">, rates: IoRate[]): Review | null {
  const list = (disks: string[]): string => formatList([...new Set(disks)]);
  const used = rates.map((rate) => usedDisks(evidence, rate));
  if (!used.every((disks) => disks !== null)) {
    const open = list(rates.flatMap((rate) => unnamedDisks(evidence, rate)));
    if (open && ask.by === "expectation") {
      return { kind: "fails", cause: { code: "record-differs", message: `It has no rate on ${open}.` } };
    }
    if (!open && evidence.text("host/disks")) return null;
    const message = `Which disks it uses could not be read${open ? `, and it has no rate on ${open}` : ""}.`;
    return { kind: "unverified", cause: { code: "disks-unknown", message } };
  }

  const open = list(used.flatMap((disks) => disks.open));
  if (!open) return null;
  const named = rates.flatMap((rate) => recordedDisks(evidence, rate));
  const given = evidence.record.devices();
  const inUse = used.some(({ covered }) => covered.length > 0) || given.some((path) => named.includes(path));
  const message = `It has no rate on ${open}, which it may use at full speed. The rate is on ${list(named)}.`;
  // A container may limit its data disk alone on purpose. A rate on no disk that it uses is a mistake.
  return ask.by === "container" && inUse
    ? { kind: "partly-set", text: message }
    : { kind: "fails", cause: { code: "other-disk", message } };
}

function loosest(rules: (rate: IoRate) => number[] | undefined): Reading<LimitValue<"io">> {
  const rates: LimitValue<"io"> = {};
  for (const rate of RATE_NAMES) {
    const found = rules(rate);
    if (!found) return UNKNOWN;
    if (found.length > 0) rates[rate] = found.at(-1);
  }
  return entries(rates).length > 0 ? value(rates) : UNLIMITED;
}

export function recordedRates(evidence: EvidenceSet): Reading<LimitValue<"io">> {
  return loosest((rate) => recordedRules(evidence, rate));
}

export const io: Limit<"io"> = {
  controller: "io",
  rulesSince: 2,
  reads: { v1: RATE_NAMES.map((rate) => RATES[rate].v1), v2: ["io.max"] },
  effective: (evidence) => loosest((rate) => kernelRules(evidence, rate)),
  holds: (asked, effective) => entries(asked).every(([rate, amount]) => (effective[rate] ?? Infinity) <= amount),
  means: (rates) => `The kernel slows its disk use to ${formatLimit("io", rates)}.`,
  permits: () => "It may use the disks at full speed.",

  review(evidence, ask, effective) {
    if (!ask || effective.kind !== "value") return null;
    const lacking = (rate: IoRate): boolean => {
      const held = kernelRules(evidence, rate) ?? [];
      return (recordedRules(evidence, rate) ?? []).some((rule, index) => (held[index] ?? Infinity) > rule);
    };
    if (RATE_NAMES.some(lacking)) {
      const message = "The kernel lacks the recorded rate on at least one disk.";
      return { kind: "fails", cause: { code: "kernel-differs", message } };
    }
    const gap = coverage(
      evidence,
      ask,
      entries(ask.value).flatMap(([rate]) => (rate in effective.value ? rate : [])),
    );
    if (gap) return gap;
    const buffered = !evidence.get("cgroup/io.max") && (ask.value.writeBps ?? ask.value.writeIops);
    return buffered ? { kind: "note", text: "On cgroup v1 only direct and synchronous writes are slowed." } : null;
  },
};
