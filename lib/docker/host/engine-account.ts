import { z } from "zod";
import type { CgroupController } from "./reading";

/** What Docker believes it can limit. From version 23 it looks once, when it starts. */
export interface EngineAccount {
  supports: Record<CgroupController | "swap", boolean>;
  dataRoot: string;
}

const flag = z.boolean().catch(false);
const infoSchema = z.object({
  CpuCfsQuota: flag,
  CPUSet: flag,
  MemoryLimit: flag,
  SwapLimit: flag,
  PidsLimit: flag,
  Warnings: z.array(z.string()).catch([]),
  DockerRootDir: z.string().catch(""),
});

export const isSnap = ({ dataRoot }: EngineAccount): boolean => dataRoot.startsWith("/var/snap/");

export function parseAccount(reply: unknown): EngineAccount {
  const info = infoSchema.parse(reply);
  // Disk throughput has no flag, only warnings.
  const io = !info.Warnings.some((warning) => /No (io\.max|blkio throttle)|without cgroups/.test(warning));
  const { CpuCfsQuota: cpu, CPUSet: cpuset, MemoryLimit: memory, PidsLimit: pids, SwapLimit: swap } = info;
  return { supports: { cpu, cpuset, io, memory, pids, swap }, dataRoot: info.DockerRootDir };
}
