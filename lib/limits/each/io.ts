import { formatLimit, formatList, type IoRate, type LimitValue, type Reading } from "../../contract";
import type { Dossier } from "../dossier";
import type { Limit } from "../limit";
import { parseCeiling } from "../parse/cgroup";
import { UNKNOWN, UNLIMITED, value } from "../readings";

const RATES: Record<IoRate, { flag: string; setting: string; v1: string; v2: string }> = {
  readBps: { flag: "read-bps", setting: "BlkioDeviceReadBps", v1: "blkio.throttle.read_bps_device", v2: "rbps" },
  writeBps: { flag: "write-bps", setting: "BlkioDeviceWriteBps", v1: "blkio.throttle.write_bps_device", v2: "wbps" },
  readIops: { flag: "read-iops", setting: "BlkioDeviceReadIOps", v1: "blkio.throttle.read_iops_device", v2: "riops" },
  writeIops: {
    flag: "write-iops",
    setting: "BlkioDeviceWriteIOps",
    v1: "blkio.throttle.write_iops_device",
    v2: "wiops",
  },
};
const RATE_NAMES = Object.keys(RATES) as IoRate[];

const entries = (rates: LimitValue<"io">): [IoRate, number][] => Object.entries(rates) as [IoRate, number][];
const ascending = (rules: (number | null)[]): number[] =>
  rules.filter((rule): rule is number => rule !== null && rule > 0 && rule < Infinity).sort((a, b) => a - b);

/** One rule a disk, tightest first. */
function recordedRules(evidence: Dossier, rate: IoRate): number[] | undefined {
  const devices = evidence.inspect<{ Rate: number }[]>(`HostConfig.${RATES[rate].setting}`);
  return devices === undefined ? undefined : ascending((devices ?? []).map((device) => device.Rate));
}

/** The host's disks that the record gives no rule. A path such as /dev/disk/by-id/X is a link, and may be any one of them. */
function openDisks(evidence: Dossier, rate: IoRate): string[] {
  const paths = (evidence.inspect<{ Path: string }[]>(`HostConfig.${RATES[rate].setting}`) ?? []).map(
    ({ Path }) => Path,
  );
  const open = (evidence.text("host/disks")?.split(" ") ?? []).filter((disk) => !paths.includes(disk));
  return open.length > paths.filter((path) => !/^\/dev\/[^/]+$/.test(path)).length ? open : [];
}

function kernelRules(evidence: Dossier, rate: IoRate): number[] | undefined {
  const unified = evidence.get("cgroup/io.max");
  const file = unified ?? evidence.get(`cgroup/${RATES[rate].v1}`);
  const rule = unified ? new RegExp(` ${RATES[rate].v2}=(\\S+)`) : /^\d+:\d+ (\d+)$/;
  return file && ascending(file.raw.split("\n").map((line) => parseCeiling(rule.exec(line)?.[1] ?? "")));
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

export const io: Limit<"io"> = {
  controller: "io",
  flag: (rates) =>
    entries(rates)
      .map(([rate, amount]) => `--device-${RATES[rate].flag} DISK:${amount}`)
      .join(" "),
  settings: (rates, { disks }) => ({
    HostConfig: Object.fromEntries(
      entries(rates).map(([rate, Rate]) => [RATES[rate].setting, disks.map((Path) => ({ Path, Rate }))]),
    ),
  }),
  refusal: /Block I\/O|controller .io. is not available|io\.max|blkio/,
  reads: {
    inspect: RATE_NAMES.map((rate) => `HostConfig.${RATES[rate].setting}`),
    v1: RATE_NAMES.map((rate) => RATES[rate].v1),
    v2: ["io.max"],
  },
  recorded: (evidence) => loosest((rate) => recordedRules(evidence, rate)),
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
    // A container's own ask covers only the disks that it names. An expectation covers them all.
    const asked = ask.by === "expectation" ? entries(ask.value).filter(([rate]) => rate in effective.value) : [];
    const open = [...new Set(asked.flatMap(([rate]) => openDisks(evidence, rate)))];
    if (open.length > 0) {
      return { kind: "fails", cause: { code: "record-differs", message: `It has no rate on ${formatList(open)}.` } };
    }
    const buffered = !evidence.get("cgroup/io.max") && (ask.value.writeBps ?? ask.value.writeIops);
    return buffered ? { kind: "note", text: "On cgroup v1 only direct and synchronous writes are slowed." } : null;
  },
};
