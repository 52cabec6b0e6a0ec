import { formatList, plural, type Proof, type ProofResult, type ProofRun } from "../contract";

const COUNTED: Record<ProofResult, [one: string, many: string]> = {
  "does-not-hold": ["does not hold", "do not hold"],
  holds: ["holds", "hold"],
  inconclusive: ["is inconclusive", "are inconclusive"],
  "not-available": ["is not available", "are not available"],
};

export const INTERRUPTED = { code: "interrupted", message: "limitproof stopped before this proof ended." };

/** "3 of 10 done", "All 10 limits hold", "1 limit does not hold, 8 hold and 1 is inconclusive". */
export function summarise(proofs: readonly Proof[]): string {
  const done = proofs.filter(({ state }) => state === "finished").length;
  if (done < proofs.length) return `${done} of ${proofs.length} done`;
  if (done > 2 && proofs.every(({ result }) => result === "holds")) return `All ${done} limits hold`;
  const counts = Object.entries(COUNTED)
    .map(([kind, verbs]) => ({ verbs, count: proofs.filter(({ result }) => result === kind).length }))
    .filter(({ count }) => count > 0);
  return formatList(
    counts.map(
      ({ verbs, count }, index) => `${index === 0 ? plural(count, "limit") : count} ${verbs[count === 1 ? 0 : 1]}`,
    ),
  );
}

/** A stored run that an earlier server never finished. */
export function abandoned(run: ProofRun): ProofRun {
  const proofs = run.proofs.map((proof): Proof =>
    proof.state === "finished" ? proof : { ...proof, state: "finished", result: "inconclusive", cause: INTERRUPTED },
  );
  return { ...run, state: "finished", proofs, summary: summarise(proofs) };
}
