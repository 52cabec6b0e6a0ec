import { expect, it, onTestFinished } from "vitest";
import { KIB, MIB } from "../contract";
import type { ContainerRecord } from "../engine/container";
import type { Engine } from "../engine/engine";
import { newExecution, scratchStore } from "../store/fixtures/scratch-store";
import { KeptOutput } from "./kept-output";

/** Each list of chunks is what one server saw of the run. */
async function stored(maxBytes: number, ...watches: Buffer[][]) {
  const store = await scratchStore();
  onTestFinished(() => store.discard());
  const recording = await store.recorder.begin(newExecution("", { kind: "observed" }));
  for (const [index, chunks] of watches.entries()) {
    const engine: Pick<Engine, "followOutput" | "readLog"> = {
      followOutput: async (_record, _since, onOutput) => chunks.forEach((chunk) => onOutput("stdout", chunk)),
      async *readLog() {
        yield { at: "", stream: "stdout", text: "the engine's last line" };
      },
    };
    const keeping = {
      engine,
      recording,
      trimmer: store.outputTrimmer,
      record: {} as ContainerRecord,
      resumed: index > 0,
    };
    const output = new KeptOutput(keeping, new Date(), maxBytes);
    await output.finish();
    output.close();
  }
  return (await store.executions.get(recording.execution.id))!;
}

const numbered = (count: number) => Array.from({ length: count }, (_, line) => Buffer.from(`line ${line} €😀\n`));

it("stores a log that fits whole, through a restart too", async () => {
  expect(await stored(KIB, [Buffer.from("a\n")], [Buffer.from("b\n")])).toMatchObject({
    stdout: "a\nb\n",
    truncated: false,
  });
});

it.each([
  ["a little too long", [numbered(500)]],
  ["many times too long", [numbered(20_000)]],
  ["one huge write", [[Buffer.concat(numbered(20_000))]]],
  ["too long only with what an earlier server stored", [numbered(300), numbered(300)]],
])("stores the unbroken end of a log that is %s", async (_name, watches) => {
  const { stdout, truncated } = await stored(8 * KIB, ...watches);
  expect([truncated, Buffer.concat(watches.flat()).toString().endsWith(stdout)]).toEqual([true, true]);
  expect(Buffer.byteLength(stdout)).toBeGreaterThan(7 * KIB);
  expect(Buffer.byteLength(stdout)).toBeLessThanOrEqual(8 * KIB);
});

it("stops following a flood, and asks the engine for its end", async () => {
  const { stdout, truncated } = await stored(MIB, Array(20).fill(Buffer.alloc(MIB, "y\n")));
  expect({ stdout, truncated }).toEqual({ stdout: "the engine's last line\n", truncated: true });
});
