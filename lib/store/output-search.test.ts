import { afterAll, beforeAll, expect, it } from "vitest";
import type { HistoryFilter, OutputData } from "../contract";
import { sha256 } from "../util/sha256";
import { fillColumns } from "./fill-columns";
import { newExecution, scratchStore } from "./fixtures/scratch-store";
import { MOST_INDEXED_BYTES } from "./output-search";
import { Pruner } from "./pruner";

const out = (text: string): OutputData => ({ stream: "stdout", text });
const PRINTED = [out("Zero"), { stream: "stderr", text: "Été warns" }, out("Division\0after \\u0000 100%")] as const;
const FILLER = out(".".repeat(MOST_INDEXED_BYTES));

let store: Awaited<ReturnType<typeof scratchStore>>;
beforeAll(async () => {
  store = await scratchStore();
  const runs = { s: PRINTED, l: [FILLER, ...PRINTED, FILLER], r: PRINTED, c: [] };
  for (const [id, output] of Object.entries(runs)) {
    const input = newExecution(id === "c" ? "raise ZeroDivisionError" : "1/0", { id, caller: id }, { labels: { id } });
    const recording = await store.recorder.begin(input);
    for (const data of output) recording.addEvent({ type: "output", data });
    if (id !== "r") recording.finish({ outcome: "exited" });
    await store.recorder.flush([recording]);
  }
  const command = newExecution("", { id: "m", codeSha256: null }, { command: ["sh", "-c", "echo hi"] });
  await store.recorder.begin({ ...command, code: null });
});
afterAll(() => store.discard());

async function ids(filter: HistoryFilter, owner?: string) {
  let found = "";
  for (let cursor: string | null | undefined; cursor !== null;) {
    const page = await store.history.list({ searchIn: "output", ...filter, limit: 1, cursor }, owner);
    found += page.items.map(({ id }) => id).join("");
    cursor = page.nextCursor;
  }
  expect((await store.history.count({ searchIn: "output", ...filter }, owner)).total).toBe(found.length);
  return found;
}

it.each<[HistoryFilter, string]>([
  [{ q: "zerodivision" }, "rls"],
  [{ q: "zerodivision", searchIn: "all" }, "crls"],
  [{ q: "zerodivision", searchIn: undefined }, "c"],
  [{ q: "zerodivision", label: "id=l" }, "l"],
  [{ q: "éTÉ" }, "rls"],
  [{ q: "after \\u0000" }, "rls"],
  [{ q: "%" }, "rls"],
  [{ q: "ZeroÉté" }, ""],
  [{ q: "stdout" }, ""],
  [{ q: "sh -c echo hi", searchIn: "code" }, "m"],
  [{ q: "sh -c 'echo", searchIn: "code" }, "m"],
])("searches short, long and running output alike for %j", async (filter, wanted) => {
  expect(await ids(filter)).toBe(wanted);
});

it("shows an owner no one else's output", async () => {
  expect([await ids({ q: "zero" }, "s"), await ids({ q: "zero" }, "l")]).toEqual(["s", "l"]);
});

it("brings the rows of an earlier release up to date", async () => {
  const { db } = store;
  const quoted = "sh -c 'echo hi'";
  const source = await db.source.create({ data: { sha256: sha256(quoted), text: quoted } });
  await db.execution.update({ where: { id: "m" }, data: { sourceId: source.id } });
  await db.output.deleteMany();
  await db.execution.updateMany({ data: { columnsVersion: 1, outputIndexed: false } });
  await fillColumns(db);
  expect(await db.output.count()).toBe(1);
  expect([await ids({ q: "zero" }), await ids({ q: "-c echo", searchIn: "code" })]).toEqual(["rls", "m"]);
  expect(await db.source.count({ where: { text: quoted } })).toBe(0);
});

it("leaves no piece of pruned output in the index", async () => {
  const pieces = () => store.db.$queryRaw`SELECT id FROM OutputTrigrams_data WHERE instr(block, CAST('zer' AS BLOB))`;
  expect(await pieces()).not.toHaveLength(0);
  const pruner = new Pruner(store.db);
  await pruner.removeEnded(false, { after: 0, before: Date.now() + 1 });
  for (const steps = pruner.cleanIndex(); !(await steps.next()).done;);
  expect(await pieces()).toHaveLength(0);
  expect(await ids({ q: "zero" })).toBe("r");
});
