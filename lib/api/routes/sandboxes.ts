import { RESPONSE_ALREADY_SENT } from "@hono/node-server/utils/response";
import {
  canSee,
  LimitproofError,
  listOf,
  liveMessageSchema,
  sandboxSchema,
  throttleRequestSchema,
  type Sandbox,
} from "../../contract";
import type { LiveSandbox } from "../../monitor/live-sandbox";
import { EventStream } from "../event-stream";
import { defineRoute, type Route, type RouteCall } from "../route";

type Call = RouteCall<unknown, unknown>;

function named({ sandboxes, param, caller }: Call): LiveSandbox {
  sandboxes.noteLook();
  const sandbox = sandboxes.get(param("id"));
  if (sandbox && canSee(caller, sandbox.identity.caller)) return sandbox;
  throw new LimitproofError("not-found", "No such sandbox is running; if it has ended, its execution is in history");
}

/** Answers once the change, and who made it, is stored. */
async function change(call: Call, act: (sandbox: LiveSandbox, by: string) => Promise<void>): Promise<Sandbox> {
  const sandbox = named(call);
  const { recorder } = call.store;
  // Taken first, since a stop ends them.
  const activeExecutionIds = [...sandbox.executionIds];
  const recordings = activeExecutionIds.flatMap((id) => recorder.get(id) ?? []);
  await act(sandbox, call.caller.name);
  await recorder.flush(recordings);
  return { ...sandbox.view(), activeExecutionIds };
}

export const sandboxRoutes: Route[] = [
  defineRoute({
    name: "listSandboxes",
    method: "GET",
    path: "/sandboxes",
    scope: "read",
    summary: "Every running container, with its latest sample and verdicts",
    response: listOf(sandboxSchema),
    handle({ sandboxes, caller }) {
      sandboxes.noteLook();
      const items = sandboxes.list().map((sandbox) => sandbox.view());
      return { items: items.filter((sandbox) => canSee(caller, sandbox.caller)) };
    },
  }),
  defineRoute({
    name: "getSandbox",
    method: "GET",
    path: "/sandboxes/:id",
    scope: "read",
    summary: "One running container",
    response: sandboxSchema,
    handle: (call) => named(call).view(),
  }),
  defineRoute({
    name: "throttleSandbox",
    method: "POST",
    path: "/sandboxes/:id/throttle",
    scope: "admin",
    summary: "Change the CPU, memory or PID limit of a running container",
    body: throttleRequestSchema,
    response: sandboxSchema,
    handle: (call) => change(call, (sandbox, by) => sandbox.throttle(call.body.limits, by)),
  }),
  defineRoute({
    name: "stopSandbox",
    method: "POST",
    path: "/sandboxes/:id/stop",
    scope: "admin",
    summary: "Stop a running container",
    response: sandboxSchema,
    handle: (call) => change(call, (sandbox, by) => sandbox.stop(by)),
  }),
  defineRoute({
    name: "verifySandbox",
    method: "POST",
    path: "/sandboxes/:id/verify",
    scope: "admin",
    summary: "Read an observed container's kernel files from inside it",
    response: sandboxSchema,
    handle: (call) => change(call, (sandbox, by) => sandbox.verifyInside(by)),
  }),
  defineRoute({
    name: "watch",
    method: "GET",
    path: "/events",
    scope: "read",
    summary: "Server-sent events: a snapshot of every engine and sandbox, then changes",
    response: ["text/event-stream"],
    messages: liveMessageSchema,
    handle({ liveFeed, http, caller }) {
      liveFeed.add(new EventStream(http), caller);
      return RESPONSE_ALREADY_SENT;
    },
  }),
];
