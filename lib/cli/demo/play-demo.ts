import { ADMIN } from "../../access/access";
import { DEMOS, LimitproofError, type DemoName, type Leg, type Trace } from "../../contract";
import { busyRemark, differingLimits, failuresOf, heldIn, settingOf, verdictOn } from "../../present/comparison";
import { describeEngine } from "../../present/describe-engine";
import { startDemo } from "../../proofs/start-demo";
import type { App } from "../../server/app";
import { within } from "../../util/timeout";
import { loadImage } from "../doctor/load-image";
import { defused } from "../terminal/defused";
import { fixLines } from "../terminal/fix-lines";
import { indent, printLines } from "../terminal/lines";
import { paint } from "../terminal/paint";
import { barLines, fullScale } from "./bars";
import { largeFigures } from "./large-figures";

const REDRAW_MS = 250;
const MAX_SAMPLES = 1000;

interface DemoOptions {
  demo: DemoName;
  engine: string;
  image: string | undefined;
}

async function playLeg(app: App, { demo, ...target }: DemoOptions, leg: Leg): Promise<Trace> {
  const { focus } = DEMOS[demo];
  const { executions } = app.store;
  const { id, finished } = await startDemo(app, { ...target, caller: ADMIN }, demo, leg);
  let [printed, pulling] = [0, false];
  for (;;) {
    await within(REDRAW_MS, finished);
    const execution = defused(await executions.get(id));
    if (!execution) throw new LimitproofError("internal", "The demo's execution was lost");
    const { state, outcome, startedAt, summary, fix, engineFacts } = execution;
    if (state === "finished" && (startedAt === null || outcome === "error")) {
      throw new LimitproofError("engine-error", [summary, ...fixLines(fix)].join("\n"));
    }
    if (!pulling && (pulling = summary.startsWith("Pulling"))) printLines([paint("dim", summary)]);
    if (startedAt === null) continue;

    const trace = { execution, samples: (await executions.samples(id, { limit: MAX_SAMPLES })).items, events: [] };
    const rows = focus === "limits" ? [] : barLines(focus, trace, fullScale(focus, engineFacts?.cpus ?? 1));
    const lines = ["", paint("bold", settingOf(focus, execution)), ...indent(rows)];
    const fresh = [...lines.slice(printed), ...indent(state === "finished" ? [paint("dim", summary)] : [])];
    if (focus !== "limits" && fresh.length > 0) printLines(fresh);
    printed = lines.length;
    if (state === "finished") return trace;
  }
}

/** What each could do, by the kernel's files. */
function limitLines({ execution: a }: Trace, { execution: b }: Trace): string[] {
  return differingLimits(a, b).flatMap((name) => {
    const after = verdictOn(b, name);
    return [
      `${paint("bold", name.padEnd(16))}${verdictOn(a, name)?.summary}`,
      `${"→ ".padStart(16)}${paint(after?.status === "enforced" ? "green" : "red", after?.summary ?? "")}`,
    ];
  });
}

/** Runs both halves and draws them as they go. Resolves to whether the limit was enforced. */
export async function playDemo(app: App, options: DemoOptions): Promise<boolean> {
  const { title, description, focus } = DEMOS[options.demo];
  const { facts } = app.fleet.get(options.engine).require().engine;
  const chosen = { ...options, image: options.image ?? (await loadImage(app, options.engine)) };
  printLines([
    `${paint("bold", `${title}.`)} ${description}`,
    paint("dim", defused(`On ${options.engine}: ${describeEngine(facts)}`)),
  ]);

  const control = await playLeg(app, chosen, "control");
  const limited = await playLeg(app, chosen, "limited");
  if (focus === "limits") printLines(["", ...limitLines(control, limited)]);
  printLines(["", ...largeFigures(focus, control, limited)]);
  const busy = busyRemark(control);
  if (busy) printLines(["", paint("yellow", busy)]);

  if (heldIn(focus, limited.execution)) return true;
  const failures = failuresOf(focus, limited.execution);
  if (failures.length === 0) {
    const doubts = limited.execution.verdicts.filter(({ status }) => status === "unverified");
    printLines([
      "",
      paint("yellow", "? Not verified"),
      ...indent(doubts.map(({ limit, summary }) => `${limit}: ${summary}`)),
    ]);
    return false;
  }
  const causes = new Set(failures.map(({ cause, summary }) => cause?.message ?? summary));
  const fix = fixLines(failures.find((verdict) => verdict.fix)?.fix ?? null);
  const heading = paint("red", `✗ Not enforced: ${failures.map(({ limit }) => limit).join(", ")}`);
  printLines(["", heading, ...indent([...causes, ...fix, "", "After the fix, run this again."])]);
  return false;
}
