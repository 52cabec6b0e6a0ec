import { shellQuote, type LimitName, type Limits } from "../../contract";
import type { ContainerCommands } from "../binding";
import type { EvidenceSet } from "../evidence-set";
import { DEFAULT_PERIOD_US, field } from "./record";
import * as resources from "./resources";
import { sizeFlag } from "./size-flag";

const UPDATABLE: LimitName[] = ["cpu", "memory", "pids", "cpuset"];
const USUAL_URL = /^unix:\/\/(\/var)?\/run\/docker\.sock$/;

/** The program, with the flag that points it at this engine. */
function cliFor(product: string | undefined, url: string): string {
  if (product === "podman") return `podman --url ${shellQuote(url)}`;
  return USUAL_URL.test(url) ? "docker" : `docker -H ${shellQuote(url)}`;
}

function updateFlags(evidence: EvidenceSet, { cpu, memory, swap, pids, cpuset }: Partial<Limits>): string[] {
  const setting = (name: string): number => field<number>(evidence, `HostConfig.${name}`) ?? 0;
  const flags = [];
  // A container that has a quota or a period takes no --cpus.
  if (cpu && (setting("CpuQuota") > 0 || setting("CpuPeriod") > 0)) {
    flags.push(`--cpu-quota ${Math.round(cpu * (setting("CpuPeriod") || DEFAULT_PERIOD_US))}`);
  } else if (cpu) flags.push(resources.cpu.flag(cpu));
  const bytes = memory ?? (swap == null ? 0 : setting("Memory"));
  if (bytes > 0) {
    // The engine wants memory and swap together. Swap stays as it was, or is what `run` gives: as much as memory.
    const recorded = resources.swap.recorded(evidence);
    const extra = swap ?? (recorded.kind === "value" ? recorded.value : setting("MemorySwap") < 0 ? null : bytes);
    flags.push(resources.memory.flag(bytes), `--memory-swap ${extra === null ? -1 : sizeFlag(bytes + extra)}`);
  }
  if (pids) flags.push(resources.pids.flag(pids));
  if (cpuset) flags.push(resources.cpuset.flag(shellQuote(cpuset)));
  return flags;
}

export function containerCommands(evidence: EvidenceSet): ContainerCommands | null {
  const [name, url] = [field<string>(evidence, "Name"), evidence.text("engine/url")];
  if (!name || !url) return null;
  const cli = cliFor(evidence.text("engine/product"), url);
  const container = shellQuote(name.replace(/^\//, ""));
  return {
    updatable(names) {
      // Swap is bounded only beside memory.
      const withSwap = names.includes("memory") || field<number>(evidence, "HostConfig.Memory");
      return names.filter((limit) => UPDATABLE.includes(limit) || (limit === "swap" && withSwap));
    },
    update: (limits) => [cli, "update", ...updateFlags(evidence, limits), container].join(" "),
    listProcesses: `${cli} top ${container}`,
    showSettings: `${cli} inspect --format '{{json .HostConfig}}' ${container}`,
  };
}
