import { setTimeout as sleep } from "node:timers/promises";
import type { ExecutionMessage, ExecutionSummary } from "../contract";
import type { Store } from "../store/store";
import { deferred } from "../util/deferred";
import type { EventStream } from "./event-stream";

const GATHER_MS = 50;
const EVENTS_A_MESSAGE = 1000;
const SAMPLE_POINTS = 2000;

/** Usage moves with every sample, and is not worth sending the whole execution again. */
const gist = (execution: ExecutionSummary): string => JSON.stringify({ ...execution, usage: null });

/** Sends what is stored, and goes on as more is. It reads at the viewer's pace, so a slow one costs no memory. */
export async function followExecution({ executions, recorder }: Store, id: string, stream: EventStream): Promise<void> {
  const send = (message: ExecutionMessage): Promise<void> => stream.send(message);
  let change = deferred();
  const wake = (): void => change.resolve();
  const wakeIfOurs = (stored: ExecutionSummary): void => void (stored.id === id && wake());
  const recording = recorder.get(id)?.on("changed", wake);
  recorder.on("stored", wakeIfOurs);
  void stream.closed.then(wake);
  let [eventSeq, chunkSeq, sent] = [0, 0, ""];

  try {
    while (stream.isOpen) {
      change = deferred();
      const summary = await executions.summary(id);
      if (!summary) return;
      const finished = summary.state === "finished";
      const execution = finished || gist(summary) !== sent ? await executions.get(id) : null;
      if (execution && execution.state !== "finished") await send({ type: "execution", data: execution });
      sent = gist(summary);

      for (let more = true; more && stream.isOpen;) {
        const { items, nextCursor } = await executions.events(id, {
          cursor: String(eventSeq),
          limit: EVENTS_A_MESSAGE,
        });
        eventSeq = items.at(-1)?.seq ?? eventSeq;
        more = nextCursor !== null;
        if (items.length > 0) await send({ type: "events", data: { items } });
      }
      const { items, lastSeq } = await executions.thinnedSamples(id, SAMPLE_POINTS, chunkSeq);
      chunkSeq = lastSeq;
      const { usage } = recorder.get(id)?.execution ?? summary;
      if (items.length > 0) await send({ type: "samples", data: { items, usage } });
      if (execution?.state === "finished") return await send({ type: "execution", data: execution });

      await change.promise;
      if (recorder.get(id)) await sleep(GATHER_MS);
    }
  } finally {
    recording?.off("changed", wake);
    recorder.off("stored", wakeIfOurs);
    stream.end();
  }
}
