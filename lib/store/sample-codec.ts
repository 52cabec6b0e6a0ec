import { ACTIVITY_FIGURES, type Sample } from "../contract";

type Figure = number | null;
type Row = [
  at: number,
  cpu: Figure,
  throttled: Figure,
  memory: Figure,
  cache: Figure,
  pids: Figure,
  sources: string,
  ...activity: Figure[],
];

const SOURCES: Record<string, "kernel" | "stats"> = { k: "kernel", s: "stats" };

/** Stored samples are JSON arrays, a fifth the size of the API's objects. New figures go on the end. */
export function encodeSamples(samples: readonly Sample[]): string {
  const toRow = (sample: Sample): Row => {
    const { at, cpuPercent, throttledPercent, memoryBytes, cacheBytes, pids, sources } = sample;
    const activity = ACTIVITY_FIGURES.map((figure) => sample[figure] ?? null);
    while (activity.at(-1) === null) activity.pop();
    const letters = [sources.cpu, sources.memory, sources.pids].map((source) => source?.[0] ?? "-").join("");
    return [Date.parse(at), cpuPercent, throttledPercent, memoryBytes, cacheBytes, pids, letters, ...activity];
  };
  return JSON.stringify(samples.map(toRow));
}

export function decodeSamples(json: string): Sample[] {
  return (JSON.parse(json) as Row[]).map(
    ([at, cpuPercent, throttledPercent, memoryBytes, cacheBytes, pids, letters, ...activity]) => {
      const source = (index: number): "kernel" | "stats" | null => SOURCES[letters.charAt(index)] ?? null;
      const sources = { cpu: source(0), memory: source(1), pids: source(2) };
      const sample: Sample = {
        at: new Date(at).toISOString(),
        cpuPercent,
        throttledPercent,
        memoryBytes,
        cacheBytes,
        pids,
        sources,
      };
      ACTIVITY_FIGURES.forEach((figure, index) => {
        if (activity[index] != null) sample[figure] = activity[index];
      });
      return sample;
    },
  );
}
