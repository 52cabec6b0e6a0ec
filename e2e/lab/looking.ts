import { expect } from "vitest";
import type { Execution, ExecutionRequest, LimitName, Sandbox, Verdict } from "../../lib/contract";
import type { LabEngine } from "./engines";
import type { LabServer } from "./server";

type Judged = { verdicts: Verdict[] };

export const verdictOf = ({ verdicts }: Judged, limit: LimitName) => verdicts.find((each) => each.limit === limit)!;

export const limitsThatAre = ({ verdicts }: Judged, status: Verdict["status"]) =>
  verdicts.filter((verdict) => verdict.status === status).map((verdict) => verdict.limit);

/** Waits for a value that is neither false nor undefined, and returns it. */
export async function eventually<T>(read: () => Promise<T | undefined | false>): Promise<T> {
  let value: T | undefined | false;
  await expect.poll(async () => (value = await read())).toBeTruthy();
  return value as T;
}

/** The sandbox of a container, once the server lists it and `ready` accepts it. */
export function sandboxOf(server: LabServer, containerId: string, ready = (sandbox: Sandbox) => Boolean(sandbox)) {
  return eventually(async () =>
    (await server.client.listSandboxes()).find((sandbox) => sandbox.containerId === containerId && ready(sandbox)),
  );
}

export function executionThat(server: LabServer, id: string, ready: (execution: Execution) => boolean) {
  return eventually(() => server.client.getExecution(id).then((execution) => ready(execution) && execution));
}

export const finished = (server: LabServer, id: string) =>
  executionThat(server, id, ({ state }) => state === "finished");

/** Starts a program, and returns once it runs. */
export async function startRunning(server: LabServer, request: ExecutionRequest) {
  const { id } = await server.client.run({ ...request, wait: false });
  const execution = await executionThat(server, id, ({ state }) => state !== "queued");
  expect(execution.state, execution.summary).toBe("running");
  return execution;
}

export async function containersOf(server: LabServer, engine: LabEngine): Promise<string[]> {
  const ids = await engine.docker("ps", "-aq", "--no-trunc", "--filter", `label=limitproof.owner=${server.owner}`);
  return ids.split("\n").filter(Boolean);
}
