import type { Sample } from "../contract";

type Figure = number | null;
type Row = [at: number, cpu: Figure, throttled: Figure, memory: Figure, cache: Figure, pids: Figure, sources: string];

const SOURCES: Record<string, "kernel" | "stats"> = { k: "kernel", s: "stats" };

/** Stored samples are JSON arrays, a fifth the size of the API's objects. New figures go on the end. */
export function encodeSamples(samples: readonly Sample[]): string {
  const toRow = ({ at, cpuPercent, throttledPercent, memoryBytes, cacheBytes, pids, sources }: Sample): Row => {
    const letters = [sources.cpu, sources.memory, sources.pids].map((source) => source?.[0] ?? "-").join("");
    return [Date.parse(at), cpuPercent, throttledPercent, memoryBytes, cacheBytes, pids, letters];
  };
  return JSON.stringify(samples.map(toRow));
}

export function decodeSamples(json: string): Sample[] {
  return (JSON.parse(json) as Row[]).map(
    ([at, cpuPercent, throttledPercent, memoryBytes, cacheBytes, pids, letters]) => {
      const source = (index: number): "kernel" | "stats" | null => SOURCES[letters.charAt(index)] ?? null;
      const sources = { cpu: source(0), memory: source(1), pids: source(2) };
      return { at: new Date(at).toISOString(), cpuPercent, throttledPercent, memoryBytes, cacheBytes, pids, sources };
    },
  );
}
