import { constants } from "node:os";
import { ApiError, type Client } from "../../client";
import type { Execution, ExecutionEvent, ExecutionRequest } from "../../contract";
import { valuesOf } from "../../present/models/account";
import { revealLine } from "../../reports/reveal";
import { ProgramOutput } from "./program-output";

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

/**
 * Runs a request and follows it to its end. A signal, or a reader that has gone, kills it, and `stoppedWith` is then
 * the exit code that a shell expects.
 */
export async function attendRun(
  client: Client,
  request: ExecutionRequest,
  streaming: boolean,
): Promise<{ execution: Execution; stoppedWith: number | null }> {
  const accepted = client.run({ ...request, wait: false });
  let stoppedWith: number | null = null;
  const stop = (signal: NodeJS.Signals): void => {
    if (stoppedWith !== null) return;
    stoppedWith = 128 + constants.signals[signal];
    // A second signal ends this process at once.
    for (const each of SIGNALS) process.off(each, stop);
    accepted.then(({ id }) => client.killExecution(id)).catch(() => {});
  };
  for (const signal of SIGNALS) process.on(signal, stop);
  for (const stream of [process.stdout, process.stderr]) stream.on("error", () => stop("SIGPIPE"));

  const output = new ProgramOutput();
  let pulling = false;
  const onChange = ({ summary }: Execution): void => {
    if (pulling || !summary.startsWith("Pulling")) return;
    pulling = true;
    console.error(`limitproof: ${revealLine(summary, 300)}`);
  };
  const onEvent = ({ type, data }: ExecutionEvent): unknown =>
    type === "output"
      ? output.write(data)
      : type === "result" && output.write({ stream: "stdout", text: `${valuesOf({ results: [data.bundle] })}\n` });
  try {
    const { id } = await accepted;
    const execution = await client
      .follow(id, { onChange, onEvent: streaming ? onEvent : undefined })
      .catch((error: unknown) => {
        if (!(error instanceof ApiError)) throw error;
        throw new ApiError(error.code, `${error.message}\nFor how it ended, try: limitproof show ${id}`, error.status);
      });
    return { execution, stoppedWith };
  } finally {
    output.endLine();
    for (const signal of SIGNALS) process.off(signal, stop);
  }
}
