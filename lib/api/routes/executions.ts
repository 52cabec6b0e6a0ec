import { executionRequestSchema, executionSchema, LimitproofError, type Execution } from "../../contract";
import type { Accepted } from "../../runner/runner";
import type { Store } from "../../store/store";
import type { BodyPermit } from "../large-bodies";
import { defineRoute, type Route } from "../route";
import { visible } from "../visible";

const MAX_KEY_CHARS = 255;

/** A result repeats its request's input, so a large one is read back only when it can be sent. */
async function resultInTurn(accepted: Accepted, permit: BodyPermit, store: Store): Promise<Execution> {
  await accepted.ended;
  await permit.toAnswer(accepted.stdinBytes ?? (await store.executions.stdinBytes(accepted.id)));
  return accepted.finished;
}

export const executionRoutes: Route[] = [
  defineRoute({
    name: "run",
    method: "POST",
    path: "/executions",
    scope: "run",
    summary: "Run code in a verified sandbox",
    headers: { "Idempotency-Key": "The same request with the same key gives the first execution again" },
    body: executionRequestSchema,
    response: executionSchema,
    statuses: {
      201: "The finished execution, whatever its outcome",
      202: "The execution so far, when `wait` is false",
    },
    async handle({ runner, store, body: request, given, permit, caller, http }) {
      const idempotencyKey = http.req.header("idempotency-key") || undefined;
      if (idempotencyKey && idempotencyKey.length > MAX_KEY_CHARS) {
        throw new LimitproofError(
          "invalid-request",
          `Idempotency-Key: is over ${MAX_KEY_CHARS} characters; try a UUID`,
        );
      }
      const accepted = await runner.submit({ request, given, caller, idempotencyKey });
      http.status(request.wait ? 201 : 202);
      http.header("location", `${http.req.path}/${accepted.id}`);
      if (!request.wait) return visible(await store.executions.get(accepted.id), caller);
      permit[Symbol.dispose]();
      // With an `await` here, this function would keep the body in memory for as long as the execution waits.
      return resultInTurn(accepted, permit, store);
    },
  }),
  defineRoute({
    name: "killExecution",
    method: "POST",
    path: "/executions/:id/kill",
    scope: "run",
    summary: "Stop an execution. One that has ended is left as it is",
    response: executionSchema,
    async handle({ runner, sandboxes, store, permit, param, caller }) {
      const { id, kind, state, sandboxId } = visible(await store.executions.summary(param("id")), caller);
      if (kind === "managed") return resultInTurn(runner.stop(id, caller.name), permit, store);
      if (state === "running") await sandboxes.get(sandboxId ?? "")?.stop(caller.name);
      return visible(await store.executions.get(id), caller);
    },
  }),
];
