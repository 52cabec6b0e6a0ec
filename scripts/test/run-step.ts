import { closeSync, openSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { runFolder } from "../../e2e/lab/lab-run";
import { npm } from "../setup/commands";

interface StepOptions {
  /** False holds its output back until it ends, since another step has the terminal. */
  live: boolean;
  env?: Record<string, string>;
}

/** Runs npm under a heading, and says whether it succeeded. */
export async function runStep(name: string, args: string[], { live, env }: StepOptions): Promise<boolean> {
  const started = Date.now();
  const file = join(runFolder(), `${name}.log`);
  const log = live ? "inherit" : openSync(file, "w");
  if (live) console.log(`\n== ${name}`);
  const succeeded = await npm(args, { stdio: ["ignore", log, log], env: { ...process.env, ...env } });
  if (log !== "inherit") {
    closeSync(log);
    console.log(`\n== ${name}\n${readFileSync(file, "utf8")}`);
  }
  console.log(`== ${name} took ${Math.round((Date.now() - started) / 1000)} s`);
  return succeeded;
}
