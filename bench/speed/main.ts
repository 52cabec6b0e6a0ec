import { cpus, release, totalmem } from "node:os";
import { Argument, Command } from "commander";
import { sharedEngine } from "../../e2e/lab/engines";
import { ownRun } from "../../e2e/lab/lab-run";
import { formatBytes } from "../../lib/contract";
import { accuracy, falseFlags } from "./accuracy";
import { bytecode } from "./bytecode";
import { floor } from "./floor";
import { latency } from "./latency";
import { memory } from "./memory";
import type { Stage } from "./stage";
import { throughput } from "./throughput";
import { watching } from "./watching";

const PARTS = { latency, throughput, floor, watching, memory, accuracy, bytecode, "false-flags": falseFlags };
type Part = keyof typeof PARTS;

async function run(parts: Part[], { quick }: { quick?: boolean }): Promise<void> {
  const closeRun = ownRun();
  try {
    const stage: Stage = { engine: await sharedEngine("ok"), scaled: (full) => (quick ? Math.ceil(full / 5) : full) };
    const docker = await stage.engine.docker(
      "info",
      "--format",
      "Docker {{.ServerVersion}}, cgroup v{{.CgroupVersion}}",
    );
    console.log(
      `${cpus().length} × ${cpus()[0]?.model}, ${formatBytes(totalmem())}, Linux ${release()}, ${docker}, Node ${process.version}`,
    );
    for (const part of parts.length > 0 ? parts : (Object.keys(PARTS) as Part[])) {
      console.log(`\n${part}`);
      await PARTS[part](stage);
    }
  } finally {
    await closeRun();
  }
}

await new Command("npm run bench --")
  .description("Measures limitproof and Docker's own commands in turn, on one real engine. Keep the machine quiet.")
  .addArgument(new Argument("[parts...]", "all of them unless named").choices(Object.keys(PARTS)))
  .option("--quick", "a fifth of each count and duration, to check that it works")
  .action(run)
  .parseAsync();
