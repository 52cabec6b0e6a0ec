import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { ownRun, runFolder } from "../../e2e/lab/lab-run";
import { npm } from "../setup/commands";
import { prepareMachine } from "./prepare-machine";
import { Tally } from "./tally";

const SUITES = ["unit", "engine", "package", "browser"];

const { values, positionals } = parseArgs({ allowPositionals: true, options: { check: { type: "boolean" } } });
const unknown = positionals.find((name) => !SUITES.includes(name));
if (unknown) throw new Error(`There is no suite "${unknown}". Choose from ${SUITES.join(", ")}.`);
const suites = positionals.length > 0 ? positionals : SUITES;

const tally = new Tally();
const closeRun = ownRun();
const release = suites.join() === "unit" ? undefined : await prepareMachine(suites.includes("browser"));
try {
  if (await step("build", () => npm("run", "--silent", "prepare"))) {
    if (values.check) await step("check", () => npm("run", "--silent", "check"));
    for (const name of suites) await step(name, () => runSuite(name));
  }
} finally {
  await release?.();
  await closeRun();
}
const { text, ok } = tally.summary(Boolean(process.env.CI));
console.log(`\n${text}`);
process.exitCode = ok ? 0 : 1;

async function step(name: string, run: () => Promise<boolean>): Promise<boolean> {
  console.log(`\n== ${name}`);
  const [started, failures] = [Date.now(), tally.failed.length];
  const succeeded = await run();
  if (!succeeded && tally.failed.length === failures) tally.failed.push(`the ${name} step`);
  console.log(`== ${name} took ${Math.round((Date.now() - started) / 1000)} s`);
  return succeeded;
}

async function runSuite(name: string): Promise<boolean> {
  const file = join(runFolder(), `${name}.json`);
  process.env.PLAYWRIGHT_JSON_OUTPUT_NAME = file;
  const command =
    name === "browser"
      ? ["playwright", "test", "--reporter=list,json"]
      : ["vitest", "run", `--project=${name}`, "--reporter=default", "--reporter=json", `--outputFile.json=${file}`];
  const succeeded = await npm("exec", "--no", "--", ...command);
  if (!existsSync(file)) return false;
  const report: unknown = JSON.parse(readFileSync(file, "utf8"));
  if (name === "browser") tally.addPlaywright(report);
  else tally.addVitest(report);
  return succeeded;
}
