import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { ownRun, runFolder } from "../../e2e/lab/lab-run";
import { whyNoLab } from "../../e2e/lab/needs";
import { prepareMachine } from "./prepare-machine";
import { runStep } from "./run-step";
import { Tally } from "./tally";

const SUITES = ["unit", "engine", "package", "browser"];
/** Engine tests mostly wait, so the others run beside them. Packing comes last, as an older npm builds again for it. */
const STAGES = [[["engine"], ["check", "unit", "browser"]], [["package"]]];

const { values, positionals } = parseArgs({ allowPositionals: true, options: { check: { type: "boolean" } } });
const unknown = positionals.find((name) => !SUITES.includes(name));
if (unknown) throw new Error(`There is no suite "${unknown}". Choose from ${SUITES.join(", ")}.`);
const suites = positionals.length > 0 ? positionals : SUITES;
const wanted = values.check ? ["check", ...suites] : suites;

const tally = new Tally();
const closeRun = ownRun();
const release = suites.join() === "unit" ? undefined : await prepareMachine(suites.includes("browser"));
try {
  if (await step("build", ["run", "--silent", "prepare"], true)) {
    for (const stage of STAGES) {
      // On the user's one engine, each suite would see the other's containers.
      const lanes = (whyNoLab() ? [stage.flat()] : stage).map((lane) => lane.filter((name) => wanted.includes(name)));
      await Promise.all(lanes.filter((lane) => lane.length > 0).map((lane, index) => runLane(lane, index === 0)));
    }
  }
} finally {
  await release?.();
  await closeRun();
}
const { text, ok } = tally.summary(Boolean(process.env.CI));
console.log(`\n${text}`);
process.exitCode = ok ? 0 : 1;

async function runLane(names: string[], live: boolean): Promise<void> {
  for (const name of names) {
    // Without its pre-script, which would write the generated client again under the other lane.
    if (name === "check") await step(name, ["run", "--silent", "--ignore-scripts", "check"], live);
    else await runSuite(name, live);
  }
}

async function step(name: string, args: string[], live: boolean): Promise<boolean> {
  const succeeded = await runStep(name, args, { live });
  if (!succeeded) tally.failed.push(`the ${name} step`);
  return succeeded;
}

async function runSuite(name: string, live: boolean): Promise<void> {
  const file = join(runFolder(), `${name}.json`);
  const command =
    name === "browser"
      ? ["playwright", "test", "--reporter=list,json"]
      : ["vitest", "run", `--project=${name}`, "--reporter=default", "--reporter=json", `--outputFile.json=${file}`];
  // Each suite opens a run of its own, and so has its own engines.
  const env = { LIMITPROOF_LAB: "", PLAYWRIGHT_JSON_OUTPUT_NAME: file };
  const succeeded = await runStep(name, ["exec", "--no", "--", ...command], { live, env });
  const failures = tally.failed.length;
  const reported = existsSync(file);
  if (reported) {
    const report: unknown = JSON.parse(readFileSync(file, "utf8"));
    if (name === "browser") tally.addPlaywright(report);
    else tally.addVitest(report);
  }
  if (!(succeeded && reported) && tally.failed.length === failures) tally.failed.push(`the ${name} step`);
}
