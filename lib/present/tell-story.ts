import { formatList, plural, type Controller, type EngineView, type Fix, type Story } from "../contract";
import { figureOf, verdictOn } from "./comparison";
import { describeEngine } from "./describe-engine";

type Chapter = { title: string; lines: string[] };
type StoryText = Record<"missing" | "runaway" | "mended" | "limited", Chapter> & {
  provenance: string;
  fix: Fix | null;
};

const controllersOf = ({ hosts }: EngineView): Controller[] => hosts.flatMap((host) => host.controllers);

/** The words of the recording, for the page and the terminal alike. Every figure and message comes from its file. */
export function tellStory({ recordedAt, before, after }: Story): StoryText {
  const cpu = controllersOf(before.engine).find(({ name }) => name === "cpu");
  const available = (engine: EngineView): string[] =>
    controllersOf(engine).flatMap(({ name, status }) => (status === "available" ? name : []));
  const gained = available(after.engine).filter((name) => !available(before.engine).includes(name));
  const { facts } = before.engine;
  const host = facts ? `, with ${describeEngine(facts)} and ${plural(facts.cpus, "core")}` : "";
  const enforced = figureOf("limits", after.limited);
  return {
    provenance: `Captured on ${recordedAt.slice(0, 10)}${host}. It says nothing of this machine, and is not in its history.`,
    missing: {
      title: "1. A controller is missing",
      lines: [
        `Eight busy loops ask for half a core. The engine blames the kernel: "${cpu?.engineSays}"`,
        `limitproof refuses to run them. ${before.refused.execution.cause?.message}`,
      ],
    },
    runaway: {
      title: "2. The runaway",
      lines: [
        `With the CPU limit waived, the loops take ${figureOf("cpu", before.runaway)} of a core, ` +
          `while ${figureOf("limits", before.runaway)} other limits hold.`,
      ],
    },
    mended: {
      title: "3. The fix",
      lines: [`These commands, as limitproof printed them, gave the engine the controllers ${formatList(gained)}.`],
    },
    limited: {
      title: "4. Half a core",
      lines: [
        `The request that was refused now runs, and takes ${figureOf("cpu", after.limited)} of a core with ${enforced} limits enforced.`,
        verdictOn(after.limited.execution, "cpu")?.summary ?? "",
      ],
    },
    fix: cpu?.fix ?? null,
  };
}
