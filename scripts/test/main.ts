import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { ownRun, runFolder } from "../../e2e/lab/lab-run";
import { whyNoLab } from "../../e2e/lab/needs";
import { prepareMachine } from "./prepare-machine";
import { runStep } from "./run-step";
import { Tally } from "./tally";

const SUITES = ["unit", "engine", "long", "browser", "package"];

/** A suite, a part of one, or `npm run check`. `filter` goes to the test runner. */
interface Step {
  name: string;
  suite: string;
  filter?: string[];
}

const whole = (suite: string): Step => ({ name: suite, suite });
const PROOFS = "e2e/long/proofs.test.ts";
/**
 * In each stage, two lanes keep two cores busy: a lane that is free takes the next list of steps, so the longest come
 * first. The proofs and the browser's demos both measure loads that take every core, so they share a list and never
 * overlap. Packing has a stage of its own, as an older npm builds again for it.
 */
const STAGES: Step[][][] = [
  [
    [{ name: "long", suite: "long", filter: [`--exclude=${PROOFS}`] }],
    [whole("browser"), { name: "proofs", suite: "long", filter: [PROOFS] }],
    [whole("engine")],
    [whole("check")],
    [whole("unit")],
  ],
  [[whole("package")]],
];

const { values, positionals } = parseArgs({ allowPositionals: true, options: { check: { type: "boolean" } } });
const unknown = positionals.find((name) => !SUITES.includes(name));
if (unknown) throw new Error(`There is no suite "${unknown}". Choose from ${SUITES.join(", ")}.`);
const suites = positionals.length > 0 ? positionals : SUITES;
const wanted = values.check ? ["check", ...suites] : suites;

const tally = new Tally();
const closeRun = ownRun();
const unitAlone = wanted.join() === "unit";
const [release, built] = await Promise.all([
  suites.join() === "unit"
    ? undefined
    : prepareMachine({ browser: suites.includes("browser"), long: suites.includes("long") }),
  step("build", ["run", "--silent", unitAlone ? "build:cli" : "prepare"], false),
]);
try {
  if (built) {
    for (const stage of STAGES) {
      const waiting = stage
        .map((steps) => steps.filter(({ suite }) => wanted.includes(suite)))
        .filter((steps) => steps.length > 0);
      // On the user's one engine, each suite would see the other's containers.
      await Promise.all([runLane(waiting, true), !whyNoLab() && runLane(waiting, false)]);
    }
  }
} finally {
  await release?.();
  await closeRun();
}
const { text, ok } = tally.summary(Boolean(process.env.CI));
console.log(`\n${text}`);
process.exitCode = ok ? 0 : 1;

/** `live` is for the one lane that has the terminal. */
async function runLane(waiting: Step[][], live: boolean): Promise<void> {
  for (let steps; (steps = waiting.shift());) {
    for (const next of steps) {
      // Without its pre-script, which would write the generated client again under the other lane.
      if (next.suite === "check") await step(next.name, ["run", "--silent", "--ignore-scripts", "check"], live);
      else await runSuite(next, live);
    }
  }
}

async function step(name: string, args: string[], live: boolean): Promise<boolean> {
  const succeeded = await runStep(name, args, { live });
  if (!succeeded) tally.failed.push(`the ${name} step`);
  return succeeded;
}

async function runSuite({ name, suite, filter = [] }: Step, live: boolean): Promise<void> {
  const file = join(runFolder(), `${name}.json`);
  const command =
    suite === "browser"
      ? ["playwright", "test", "--reporter=list,json"]
      : ["vitest", "run", `--project=${suite}*`, "--reporter=default", "--reporter=json", `--outputFile.json=${file}`];
  // Each suite opens a run of its own, and so has its own engines.
  const env = { LIMITPROOF_LAB: "", PLAYWRIGHT_JSON_OUTPUT_NAME: file };
  const succeeded = await runStep(name, ["exec", "--no", "--", ...command, ...filter], { live, env });
  const failures = tally.failed.length;
  const reported = existsSync(file);
  if (reported) {
    const report: unknown = JSON.parse(readFileSync(file, "utf8"));
    if (suite === "browser") tally.addPlaywright(report);
    else tally.addVitest(report);
  }
  if (!(succeeded && reported) && tally.failed.length === failures) tally.failed.push(`the ${name} step`);
}
