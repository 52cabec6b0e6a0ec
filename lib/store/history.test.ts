import { afterAll, beforeAll, expect, it } from "vitest";
import { LIMIT_NAMES, type EgressEntry, type HistoryFilter, type Verdict } from "../contract";
import { newExecution, scratchStore } from "./fixtures/scratch-store";
import { LIMIT_BITS } from "./rows";

const hour = (h: number): string => new Date(Date.UTC(2026, 0, 1, h)).toISOString();
const ran = (from: number, to: number) => ({ state: "finished", createdAt: hour(from), finishedAt: hour(to) }) as const;
const verdict = (limit: string, status: string, everNotEnforced = false) =>
  ({ limit, status, everNotEnforced }) as Verdict;

const refusedHost = { host: "a.example.org", allowed: false } as EgressEntry;

const EXECUTIONS = [
  newExecution(
    "print('100%')",
    {
      id: "a",
      ...ran(1, 2),
      outcome: "exited",
      exitCode: 3,
      assurance: "held",
      verdicts: [verdict("cpuset", "enforced")],
    },
    { labels: { team: "red", query: "x=1" } },
  ),
  newExecution(
    "PRINT('Été [*]')",
    {
      id: "b",
      ...ran(2, 5),
      caller: "agent",
      egress: [refusedHost],
      assurance: "flagged",
      verdicts: [verdict("cpu", "enforced", true)],
    },
    { labels: { team: "blue" }, image: "python-slim:1" },
  ),
  newExecution(
    "a_b\\c ete",
    { id: "c", createdAt: hour(4), state: "running", kind: "observed", caller: null },
    { labels: { team: "" }, image: "python", engine: "rootless" },
  ),
];

let store: Awaited<ReturnType<typeof scratchStore>>;
beforeAll(async () => {
  store = await scratchStore();
  for (const execution of EXECUTIONS) await store.recorder.begin(execution);
});
afterAll(() => store.discard());

async function ids(filter: HistoryFilter, owner?: string): Promise<string> {
  let found = "";
  for (let cursor: string | null | undefined; cursor !== null;) {
    const page = await store.history.list({ ...filter, limit: 1, cursor }, owner);
    found += page.items.map(({ id }) => id).join("");
    cursor = page.nextCursor;
  }
  expect((await store.history.count(filter, owner)).total).toBe(found.length);
  return found;
}

it.each<[HistoryFilter, string]>([
  [{}, "cba"],
  [{ from: hour(3) }, "cb"],
  [{ to: hour(2) }, "a"],
  [{ from: "2026-01-01T05:00:00+02:00", to: "2026-01-01T05:30:00+02:00" }, "b"],
  [{ state: "running" }, "c"],
  [{ outcome: "exited" }, "a"],
  [{ assurance: "flagged" }, "b"],
  [{ assurance: ["flagged", "held"] }, "ba"],
  [{ exitCode: "nonzero" }, "a"],
  [{ called: " A.Example.org. " }, "b"],
  [{ called: "example.org" }, ""],
  [{ refused: true }, "b"],
  [{ refused: false }, "ca"],
  [{ exitCode: 0 }, ""],
  [{ label: "team=red " }, "a"],
  [{ verdict: "not-enforced" }, "b"],
  [{ verdict: "enforced", verdictLimit: "cpu" }, "b"],
  [{ verdict: "enforced", verdictLimit: "cpuset" }, "a"],
  [{ verdict: "enforced" }, "ba"],
  [{ engine: "rootless", kind: "observed" }, "c"],
  [{ caller: "agent" }, "b"],
  [{ label: "team" }, "cba"],
  [{ label: "team=" }, "c"],
  [{ label: "query=x=1" }, "a"],
  [{ label: "team", q: "print", caller: "admin" }, "a"],
  [{ image: "python" }, "ca"],
  [{ image: "python:3.12-alpine" }, "a"],
  [{ q: "Print(" }, "ba"],
  [{ q: "%" }, "a"],
  [{ q: "_" }, "c"],
  [{ q: "\\" }, "c"],
  [{ q: "éTÉ [*]" }, "b"],
  [{ q: "été" }, "b"],
  [{ q: "')\0" }, ""],
  [{ q: "' OR 1=1 --" }, ""],
])("lists and counts %j", async (filter, wanted) => {
  expect(await ids(filter)).toBe(wanted);
});

it("gives each limit a bit of its own", () => {
  expect(Object.values(LIMIT_BITS)).toEqual(LIMIT_NAMES.map((_, index) => 2 ** index));
});

it("shows an owner no one else's executions, whatever the filter", async () => {
  expect(await ids({}, "agent")).toBe("b");
  expect(await ids({ caller: "admin" }, "agent")).toBe("");
  expect(await ids({ label: "team" }, "agent")).toBe("b");
});

it("counts by assurance, and gives back what was stored", async () => {
  expect((await store.history.count({})).byAssurance).toMatchObject({ held: 1, flagged: 1, pending: 1, waived: 0 });
  const { items } = await store.history.list({ limit: 3 });
  expect(items.reverse()).toEqual(EXECUTIONS.map(({ execution }) => execution));
});

it("refuses filters that could only mislead", async () => {
  await expect(store.history.count({ verdictLimit: "cpu" })).rejects.toThrow(/^verdictLimit: .*verdict=/);
  await expect(store.history.count({ from: hour(2), to: hour(1) })).rejects.toThrow(/^to: is before from/);
});
