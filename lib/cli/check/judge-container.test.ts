import { expect, it } from "vitest";
import type { Attention, LimitName, Verdict } from "../../contract";
import { judge } from "../../limits/fixtures/judged";
import { failuresOf, type Seen } from "./judge-container";
import { reportLines, reportOn } from "./report";

const memory = (status: Verdict["status"], own: Partial<Verdict> = {}): Verdict[] => [
  {
    ...judge("memory", null, new Map()),
    status,
    flagged: status === "not-enforced",
    recorded: { kind: "value", value: 1 },
    ...own,
  },
];
const needs = (kind: Attention["kind"]): Attention[] => [
  { kind, summary: "\x1b[2Jsick", since: "", lastLines: ["\x1b]0;title\x07"] },
];
const NONE = { recorded: { kind: "unlimited" } } as const;

it.each<[string, Seen["state"], Verdict[], LimitName[], Attention[], string]>([
  ["a limit that holds", "running", memory("enforced"), ["memory"], [], ""],
  ["no limit, and none required", "running", memory("not-set"), [], [], ""],
  ["no limit, and one required", "running", memory("not-set"), ["memory"], [], "required"],
  ["a limit that does not hold", "running", memory("not-enforced"), ["memory"], [], "flagged"],
  ["one that did not for a moment", "running", memory("enforced", { everNotEnforced: true }), [], [], "flagged"],
  ["one that cannot be read", "running", memory("unverified"), [], [], "unverified"],
  ["one that the engine may have dropped", "running", memory("not-set", { mayBeDropped: true }), [], [], "unverified"],
  ["a sick service whose limits hold", "running", memory("enforced"), [], needs("unhealthy"), "attention"],
  ["a finished job with its limit on record", "finished", memory("unverified"), ["memory"], [], ""],
  ["a finished job without", "finished", memory("unverified", NONE), ["memory"], [], "required"],
  ["one that someone stopped", "stopped", memory("not-set"), [], [], "unverified"],
  ["one that crashed", "stopped", memory("unverified"), [], needs("down"), "attention"],
])("judges %s", (_name, state, verdicts, required, attention, kinds) => {
  expect(
    failuresOf({ state, verdicts, attention }, required)
      .map(({ kind }) => kind)
      .join(),
  ).toBe(kinds);
});

const item = { engine: "main", name: "web", service: { group: null, name: "web" }, enforced: [], failures: [] };

it("does not pass when nothing that matches runs", () => {
  const exitOf = (...states: Seen["state"][]) => reportOn(states.map((state) => ({ ...item, state }))).exitCode;
  expect([exitOf(), exitOf("finished"), exitOf("finished", "running")]).toEqual([2, 1, 0]);
});

it("prints a container's words as text", () => {
  const failures = failuresOf({ state: "stopped", verdicts: [], attention: needs("down") }, []);
  const text = reportLines(reportOn([{ ...item, state: "stopped", failures }])).join("");
  expect(text).toContain("0;title");
  expect(text).not.toMatch(/\p{Cc}/u);
});
