import { RESPONSE_ALREADY_SENT } from "@hono/node-server/utils/response";
import {
  eventsQuerySchema,
  executionEventSchema,
  executionMessageSchema,
  executionSchema,
  executionSummarySchema,
  historyQuerySchema,
  historyTotalsSchema,
  pageOf,
  sampleSchema,
  samplesQuerySchema,
  totalsQuerySchema,
  visibleOwner,
} from "../../contract";
import { shortRow } from "../../store/history";
import { EventStream } from "../event-stream";
import { followExecution } from "../follow-execution";
import { defineRoute, type Route } from "../route";
import { visible } from "../visible";

export const historyRoutes: Route[] = [
  defineRoute({
    name: "listExecutions",
    method: "GET",
    path: "/executions",
    scope: "read",
    summary: "Executions, newest first, without code or output, and with a long command cut short",
    query: historyQuerySchema,
    response: pageOf(executionSummarySchema),
    handle: ({ store, query, caller }) => store.history.list(query, visibleOwner(caller), shortRow),
  }),
  defineRoute({
    name: "getTotals",
    method: "GET",
    path: "/executions/totals",
    scope: "read",
    summary: "How many executions match, how they ended, how their limits held, and where history has gaps",
    query: totalsQuerySchema,
    response: historyTotalsSchema,
    handle: async ({ store, fleet, query, caller }) => ({
      ...(await store.history.count(query, visibleOwner(caller))),
      gaps: await store.coverage.gaps(
        query,
        fleet.list().map((link) => link.name),
      ),
    }),
  }),
  defineRoute({
    name: "getExecution",
    method: "GET",
    path: "/executions/:id",
    scope: "read",
    summary: "One execution, with its code and output",
    response: executionSchema,
    async handle({ store, permit, param, caller }) {
      const bytes = await store.executions.stdinBytes(param("id"));
      // The wait for a turn must not tell that another token's execution exists.
      if (bytes > 0) visible(await store.executions.summary(param("id")), caller);
      await permit.toAnswer(bytes);
      return visible(await store.executions.get(param("id")), caller);
    },
  }),
  defineRoute({
    name: "listSamples",
    method: "GET",
    path: "/executions/:id/samples",
    scope: "read",
    summary: "An execution's samples, oldest first",
    query: samplesQuerySchema,
    response: pageOf(sampleSchema),
    async handle({ store: { executions }, sandboxes, param, query, caller }) {
      const { id, state } = visible(await executions.summary(param("id")), caller);
      if (state === "running") sandboxes.noteLook();
      if (query.points === undefined) return executions.samples(id, query);
      return { items: (await executions.thinnedSamples(id, query.points)).items, nextCursor: null };
    },
  }),
  defineRoute({
    name: "listEvents",
    method: "GET",
    path: "/executions/:id/events",
    scope: "read",
    summary: "An execution's output and other events, oldest first",
    query: eventsQuerySchema,
    response: pageOf(executionEventSchema),
    handle: async ({ store: { executions }, param, query, caller }) =>
      executions.events(visible(await executions.summary(param("id")), caller).id, query),
  }),
  defineRoute({
    name: "watchExecution",
    method: "GET",
    path: "/executions/:id/stream",
    scope: "read",
    summary: "Server-sent events: all that is stored of an execution, then what follows, until it has finished",
    response: ["text/event-stream"],
    messages: executionMessageSchema,
    async handle({ store, param, caller, http, log }) {
      const { id } = visible(await store.executions.summary(param("id")), caller);
      followExecution(store, id, new EventStream(http)).catch((err: unknown) => log.warn({ err }, "a stream failed"));
      return RESPONSE_ALREADY_SENT;
    },
  }),
];
