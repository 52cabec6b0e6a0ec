import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { ownRun, runFolder } from "../../e2e/lab/lab-run";
import { whyNoLab } from "../../e2e/lab/needs";
import { prepareMachine } from "./prepare-machine";
import { runStep } from "./run-step";
import { Tally } from "./tally";

const USUAL = ["unit", "engine", "package", "browser"];
const SUITES = [...USUAL, "long", "browser-long"];
/** Two lanes keep two cores busy. Packing comes last, as an older npm builds again for it. */
const STAGES = [
  [
    ["unit", "engine", "long"],
    ["check", "browser", "browser-long"],
  ],
  [["package"]],
];

const { values, positionals } = parseArgs({ allowPositionals: true, options: { check: { type: "boolean" } } });
const unknown = positionals.find((name) => !SUITES.includes(name));
if (unknown) throw new Error(`There is no suite "${unknown}". Choose from ${SUITES.join(", ")}.`);
const suites = positionals.length > 0 ? positionals : USUAL;
const wanted = values.check ? ["check", ...suites] : suites;

const tally = new Tally();
const closeRun = ownRun();
const [release, built] = await Promise.all([
  suites.join() === "unit"
    ? undefined
    : prepareMachine({ browser: suites.some(inBrowser), long: suites.includes("long") }),
  step("build", ["run", "--silent", "prepare"], false),
]);
try {
  if (built) {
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

function inBrowser(suite: string): boolean {
  return suite.startsWith("browser");
}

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
  const command = inBrowser(name)
    ? ["playwright", "test", "--reporter=list,json", name === "browser" ? "--grep-invert=@long" : "--grep=@long"]
    : ["vitest", "run", `--project=${name}*`, "--reporter=default", "--reporter=json", `--outputFile.json=${file}`];
  // Each suite opens a run of its own, and so has its own engines.
  const env = { LIMITPROOF_LAB: "", PLAYWRIGHT_JSON_OUTPUT_NAME: file };
  const succeeded = await runStep(name, ["exec", "--no", "--", ...command], { live, env });
  const failures = tally.failed.length;
  const reported = existsSync(file);
  if (reported) {
    const report: unknown = JSON.parse(readFileSync(file, "utf8"));
    if (inBrowser(name)) tally.addPlaywright(report);
    else tally.addVitest(report);
  }
  if (!(succeeded && reported) && tally.failed.length === failures) tally.failed.push(`the ${name} step`);
}
