import { isDeepStrictEqual } from "node:util";
import { formatList, plural, type Controller, type Fix, type Host } from "../../contract";
import { describeEngine, setAsideAbsent } from "../../present/describe-engine";
import { CGROUP_CONTROLLERS } from "../../docker/host/reading";
import { proofLines } from "./proof-lines";
import type { DoctorReport, EngineReport, StrictCheck } from "./report";
import { defused } from "../terminal/defused";
import { fixLines } from "../terminal/fix-lines";
import { indent, paragraphs } from "../terminal/lines";
import { paint } from "../terminal/paint";

const READ_FROM = {
  host: null,
  inside: "Its host was read from inside a container.",
  engine: "Its host's files could not be read, so this is the engine's own account.",
};

export function renderReport({ engines, exitCode }: DoctorReport): string {
  const none = exitCode === 2 ? [paint("red", "No engine answers.")] : [];
  const { told, alsoTried } = setAsideAbsent(defused(engines));
  return `${paragraphs([...told.map(engineLines), alsoTried ? [paint("dim", alsoTried)] : [], none]).join("\n")}\n`;
}

function engineLines(engine: EngineReport): string[] {
  const { name, isDefault, url, facts, hosts, strict, cause, fix } = engine;
  const title = `${paint("bold", name)}${isDefault && name !== "default" ? " (default)" : ""}  ${paint("dim", url)}`;
  if (!facts || !strict) {
    return [title, ...indent([`${paint("red", "✗")} ${cause?.message}`, ...indent(fixLines(fix))])];
  }
  const shown = hosts.flatMap((host) => host.controllers.map((controller) => controller.fix));
  const body = paragraphs([
    [describeEngine(facts), ...hosts.flatMap((host) => READ_FROM[host.readFrom] ?? [])],
    ...hosts.flatMap((host) => [chainLines(host), ...faultLines(host)]),
    strictLines(strict, shown),
    engine.proofRun ? proofLines(engine.proofRun) : [],
  ]);
  return [title, ...indent(body)];
}

export function chainLines({ chain, controllers }: Host): string[] {
  if (chain.length === 0) return [];
  const width = Math.max(...chain.map((level) => level.name.length));
  const row = (title: string, cells: string[]): string => `${title.padEnd(width)}  ${cells.join("")}`.trimEnd();
  const cell = (text: string, style?: "red" | "dim"): string =>
    (style ? paint(style, text) : text) + " ".repeat(8 - text.length);
  const levels = chain.map((level) => {
    const cells = CGROUP_CONTROLLERS.map((name) => {
      if (!level.controllers) return cell("?", "dim");
      if (level.controllers.includes(name)) return cell("yes");
      const lostHere = controllers.some((controller) => controller.name === name && controller.lostAt === level.name);
      return lostHere ? cell("LOST", "red") : cell("no", "dim");
    });
    return row(level.name, cells);
  });
  const header = CGROUP_CONTROLLERS.map((name) => cell(name, "dim"));
  return [row("", header), ...levels];
}

/** Controllers that one fix mends are told as one fault. */
function faultLines({ controllers }: Host): string[][] {
  const groups = new Map<string, Controller[]>();
  for (const controller of controllers.filter(({ cause }) => cause)) {
    const key = JSON.stringify(controller.fix);
    groups.set(key, [...(groups.get(key) ?? []), controller]);
  }
  return [...groups.values()].map((group) => {
    const { status, cause, engineSays, fix } = group[0] as Controller;
    const limits = formatList(group.flatMap((controller) => controller.limits));
    const [mark, state] =
      status === "unknown" ? [paint("yellow", "?"), "Unknown"] : [paint("red", "✗"), "Not available"];
    // One message stands for the others of its kind, which differ only in the controller's name.
    const causes = group.filter(
      (each, index) => group.findIndex((other) => other.cause?.code === each.cause?.code) === index,
    );
    const details = [
      ...causes.map((each) => each.cause?.message ?? ""),
      ...(engineSays ? [paint("dim", `Docker words it as: "${engineSays}"`)] : []),
      ...fixLines(fix),
    ];
    return [`${mark} ${paint("bold", `${state}: ${limits}`)} ${paint("dim", `(${cause?.code})`)}`, ...indent(details)];
  });
}

function strictLines(strict: StrictCheck, shownFixes: (Fix | null)[]): string[] {
  const { enforceable, basis, image, verdicts, cause, fix } = strict;
  const doubts = verdicts
    .filter(({ status }) => status !== "enforced" && status !== "not-set")
    .map(({ limit, summary }) => `${limit}: ${summary}`);
  if (!enforceable) {
    const mend = shownFixes.some((shown) => isDeepStrictEqual(shown, fix)) ? [] : fixLines(fix);
    const why = doubts.length > 0 && cause?.code !== "sandbox-failed" ? doubts : [cause?.message ?? ""];
    return [`${paint("red", "✗")} ${paint("bold", "strict cannot be enforced.")}`, ...indent([...why, ...mend])];
  }
  if (basis === "diagnosis") {
    const advice =
      "No sandbox confirmed it, as the engine has no image for one. Name one with --image, which pulls it.";
    return [`${paint("yellow", "✓")} ${paint("bold", "The host has all that strict needs.")}`, ...indent([advice])];
  }
  const held = plural(verdicts.filter(({ status }) => status === "enforced").length, "limit");
  return [
    `${paint("green", "✓")} ${paint("bold", "strict can be enforced:")} ${held} held in a sandbox of ${image}.`,
    ...indent(doubts),
  ];
}
