import { TEST_IMAGE, type LabEngine } from "../../e2e/lab/engines";
import { startServer, type LabServer, type ServerOptions } from "../../e2e/lab/server";
import type { Execution } from "../../lib/contract";

export interface Stage {
  engine: LabEngine;
  /** Shrinks every count and duration, to check that the benchmark works. Its figures then mean little. */
  scaled: (full: number) => number;
}

/** The `docker run` that limitproof replaces. */
export const LIMIT_FLAGS = [
  ...["--network", "none", "--memory", "256m", "--pids-limit", "64", "--cpus", "0.5"],
  ...["--read-only", "--tmpfs", "/tmp:size=16m", "--cap-drop", "ALL", "--security-opt", "no-new-privileges"],
];

export async function dockerRun({ engine }: Stage): Promise<void> {
  const stdout = await engine.docker("run", "--rm", ...LIMIT_FLAGS, TEST_IMAGE, "python3", "-c", "print(1)");
  if (stdout !== "1") throw new Error(`docker run printed ${stdout}`);
}

/** A run that was not verified, or gave the wrong answer, must not count as a fast one. */
export async function limitproofRun({ client }: LabServer): Promise<Execution> {
  const execution = await client.run({ image: TEST_IMAGE, code: "print(1)" });
  if (execution.stdout !== "1\n" || execution.assurance !== "held")
    throw new Error(`${execution.assurance}: ${execution.summary}`);
  return execution;
}

export async function withServer<T>(options: ServerOptions, use: (server: LabServer) => Promise<T>): Promise<T> {
  const server = await startServer({ warm: true, ...options });
  try {
    return await use(server);
  } finally {
    await server.stop();
  }
}

/** `count` calls of `work`, by `clients` loops. */
export async function inParallel(count: number, clients: number, work: () => Promise<unknown>): Promise<void> {
  let left = count;
  const loop = async (): Promise<void> => {
    while (left-- > 0) await work();
  };
  await Promise.all(Array.from({ length: clients }, loop));
}
