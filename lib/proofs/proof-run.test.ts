import { expect, it } from "vitest";
import type { Proof, ProofResult } from "../contract";
import { summarise } from "./proof-run";

const proof = (result: ProofResult | null) => ({ state: result ? "finished" : "running", result }) as Proof;

it.each<[(ProofResult | null)[], string]>([
  [["holds", null, null], "1 of 3 done"],
  [["holds"], "1 limit holds"],
  [["holds", "holds", "holds"], "All 3 limits hold"],
  [["holds", "holds", "holds", "not-available"], "3 limits hold and 1 is not available"],
  [["holds", "inconclusive", "holds", "does-not-hold"], "1 limit does not hold, 2 hold and 1 is inconclusive"],
])("sums up %j as %j", (results, summary) => {
  expect(summarise(results.map(proof))).toBe(summary);
});
