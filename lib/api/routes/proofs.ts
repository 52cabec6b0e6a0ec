import {
  demoRequestSchema,
  executionSchema,
  LimitproofError,
  pageOf,
  proofRequestSchema,
  proofRunSchema,
  proofRunsQuerySchema,
  storySchema,
} from "../../contract";
import { readStory } from "../../proofs/read-story";
import { startDemo } from "../../proofs/start-demo";
import { defineRoute, type Route } from "../route";
import { visible } from "../visible";

export const proofRoutes: Route[] = [
  defineRoute({
    name: "prove",
    method: "POST",
    path: "/proofs",
    scope: "admin",
    summary: "Prove an engine's limits under load",
    body: proofRequestSchema,
    response: proofRunSchema,
    statuses: { 201: "The finished run, whatever its results", 202: "The run so far, when `wait` is false" },
    async handle({ prover, body: { engine, host, limits, wait }, caller, http }) {
      const { run, finished } = await prover.start({ engine, host, caller }, limits);
      if (wait) await finished;
      http.status(wait ? 201 : 202);
      http.header("location", `${http.req.path}/${run.id}`);
      return run;
    },
  }),
  defineRoute({
    name: "listProofRuns",
    method: "GET",
    path: "/proofs",
    scope: "read",
    summary: "Proof runs, newest first",
    query: proofRunsQuerySchema,
    response: pageOf(proofRunSchema),
    handle: ({ prover, query }) => prover.list(query),
  }),
  defineRoute({
    name: "getProofRun",
    method: "GET",
    path: "/proofs/:id",
    scope: "read",
    summary: "One proof run, or its progress so far",
    response: proofRunSchema,
    async handle({ prover, param }) {
      const run = await prover.get(param("id"));
      if (run) return run;
      throw new LimitproofError("not-found", "There is no such proof run; it may have been pruned");
    },
  }),
  defineRoute({
    name: "startDemo",
    method: "POST",
    path: "/demos",
    scope: "admin",
    summary: "Start one of a demo's two executions",
    body: demoRequestSchema,
    response: executionSchema,
    statuses: { 202: "The execution so far" },
    async handle(call) {
      const { body, caller, store, http } = call;
      const { id } = await startDemo(call, { engine: body.engine, caller }, body.demo, body.leg);
      http.status(202);
      return visible(await store.executions.get(id), caller);
    },
  }),
  defineRoute({
    name: "getRecordedDemo",
    method: "GET",
    path: "/demos/recorded",
    scope: "read",
    summary: "The shipped recording of a host that lacked its cpu controller. It is no part of history",
    response: storySchema,
    handle: readStory,
  }),
];
