import { expect, it } from "vitest";
import { assuranceOf, type LimitName, type Verdict } from ".";

const held = { limit: "cpu", status: "enforced" };
const failed = { limit: "memory", status: "not-enforced", flagged: true, everNotEnforced: true };

it.each<[string, object[], LimitName[]]>([
  ["held", [held, { limit: "io", status: "not-set" }], []],
  ["held", [held], ["cpu"]],
  ["flagged", [held, failed], []],
  ["flagged", [{ ...held, everNotEnforced: true }], []],
  ["flagged", [held, { limit: "pids", status: "not-set", flagged: true }], []],
  ["flagged", [failed, { ...failed, limit: "pids" }], ["memory"]],
  ["waived", [held, failed], ["memory"]],
  ["unverified", [held, { limit: "pids", status: "unverified" }], ["pids"]],
  ["unverified", [], []],
  ["no-limits", [{ limit: "seccomp", status: "enforced" }], []],
])("gives %s for %j, waiving %j", (assurance, verdicts, waived) => {
  expect(assuranceOf(verdicts as Verdict[], waived)).toBe(assurance);
});
