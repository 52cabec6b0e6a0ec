import { formatBytes, MIB, type Focus, type Sample, type Trace } from "../../contract";
import { meanCpuPercent, verdictOn } from "../../present/comparison";
import { paint } from "../terminal/paint";

const WIDTH = 40;

type Gauged = Exclude<Focus, "limits">;

function highest(samples: Sample[], field: "memoryBytes" | "pids"): number | null {
  const values = samples.map((sample) => sample[field]).filter((value) => value !== null);
  return values.length > 0 ? Math.max(...values) : null;
}

const GAUGES: Record<Gauged, { read: (samples: Sample[]) => number | null; format: (value: number) => string }> = {
  cpu: { read: meanCpuPercent, format: (percent) => `${Math.round(percent)}%` },
  memory: { read: (samples) => highest(samples, "memoryBytes"), format: formatBytes },
  pids: { read: (samples) => highest(samples, "pids"), format: String },
};

/** The scale has to be fixed before the first row is drawn: a little over the most that each load can take. */
export function fullScale(focus: Gauged, cpus: number): number {
  return { cpu: 100 * Math.min(cpus, 8), memory: 280 * MIB, pids: 210 }[focus];
}

function bar(value: number, limit: number | null, full: number): string {
  const cells = (amount: number): number => Math.min(WIDTH, Math.round((WIDTH * amount) / full));
  const drawn = [..."█".repeat(cells(value)).padEnd(WIDTH + 1)];
  if (limit !== null) drawn[cells(limit)] = "│";
  return drawn.join("");
}

/** A row for each second that is over, on a scale that ends at `full`, with the limit as a line through them. */
export function barLines(focus: Gauged, { execution, samples }: Trace, full: number): string[] {
  const { read, format } = GAUGES[focus];
  const secondOf = ({ at }: Sample): number => (Date.parse(at) - Date.parse(execution.startedAt ?? at)) / 1000;
  const lastBy = (second: number): number => samples.findLastIndex((sample) => secondOf(sample) <= second);
  const last = samples.at(-1);
  const sampled = last ? secondOf(last) : 0;
  // A slow host goes on sampling the empty sandbox after the program has ended.
  const ran = Math.min(sampled, (execution.usage.wallMs ?? Infinity) / 1000);
  const asked = execution.request.limits[focus];
  const limit = asked === null ? null : asked * (focus === "cpu" ? 100 : 1);
  const style = limit === null ? "yellow" : verdictOn(execution, focus)?.status === "enforced" ? "green" : "red";

  return Array.from({ length: execution.state === "finished" ? Math.round(ran) : Math.floor(sampled) }, (_, n) => {
    const from = lastBy(n);
    // Samples a second apart can skip a second, which the next one then covers.
    const to = Math.max(lastBy(n + 1), from + 1);
    // A rate is measured from the sample before, which a peak has no use for.
    const within = samples.slice(focus === "cpu" ? Math.max(0, from) : from + 1, to + 1);
    const value = read(within);
    const throttled = focus === "cpu" && within.slice(1).some(({ throttledPercent }) => throttledPercent);
    const figure = value === null ? paint("dim", "no data") : format(value);
    const row = `${String(n + 1).padStart(2)} s ${paint(style, bar(value ?? 0, limit, full))} ${figure}`;
    return throttled ? `${row} ${paint("dim", "throttled")}` : row;
  });
}
