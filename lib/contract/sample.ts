import { z } from "zod";

const source = z.enum(["kernel", "stats"]).nullable();

const measurable = (meaning: string): z.ZodOptional<z.ZodNumber> =>
  z.number().optional().describe(`${meaning}. Absent where it cannot be measured.`);

/** The figures that a host may lack. Samples are stored in this order, so a new one goes on the end. */
const activity = {
  scratchBytes: measurable("What its tmpfs mounts and shared memory hold"),
  diskReadBytesPerSecond: measurable("From block devices"),
  diskWriteBytesPerSecond: measurable("To block devices"),
  networkInBytesPerSecond: measurable("On its own interfaces, loopback aside"),
  networkOutBytesPerSecond: measurable("On its own interfaces, loopback aside"),
  cpuPressurePercent: measurable("Share of time in which some process of it waited for CPU"),
  memoryPressurePercent: measurable("Share of time in which some process of it waited for memory"),
  ioPressurePercent: measurable("Share of time in which some process of it waited for a disk"),
};
export type ActivityFigure = keyof typeof activity;
export const ACTIVITY_FIGURES = Object.keys(activity) as ActivityFigure[];

export const sampleSchema = z
  .object({
    at: z.string(),
    cpuPercent: z.number().nullable().describe("100 is one core; null until two readings exist"),
    throttledPercent: z.number().nullable().describe("Share of scheduler periods in which the CPU limit bit"),
    memoryBytes: z.number().nullable().describe("The working set, as `docker stats` gives it"),
    cacheBytes: z.number().nullable().describe("Inactive file cache, which memoryBytes leaves out"),
    pids: z.number().nullable(),
    ...activity,
    sources: z
      .object({ cpu: source, memory: source, pids: source })
      .describe("Null where nothing can measure the figure. A source with a null figure is still measuring."),
  })
  .meta({ id: "Sample" });
export type Sample = z.infer<typeof sampleSchema>;

export const usageSchema = z
  .object({
    wallMs: z.number().nullable(),
    cpuMs: z.number().nullable(),
    throttledMs: z.number().nullable(),
    peakMemoryBytes: z.number().nullable().describe("The kernel's peak, file cache included"),
    peakPids: z.number().nullable(),
    oomKills: z.number().nullable(),
    forksRefused: z.number().nullable(),
    partial: z.boolean().describe("The totals and peaks are the last that were read, and the run went on after that"),
  })
  .meta({ id: "Usage" });
export type Usage = z.infer<typeof usageSchema>;

export const NO_USAGE: Usage = {
  wallMs: null,
  cpuMs: null,
  throttledMs: null,
  peakMemoryBytes: null,
  peakPids: null,
  oomKills: null,
  forksRefused: null,
  partial: false,
};
