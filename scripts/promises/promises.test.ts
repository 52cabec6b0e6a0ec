import { Command, Option } from "commander";
import { describe, expect, it } from "vitest";
import { z } from "zod";
import { openApiDocument } from "../../lib/api/openapi";
import type { Route } from "../../lib/api/route";
import { ROUTES } from "../../lib/api/routes";
import { createProgram } from "../../lib/cli/program";
import { brokenApiPromises } from "./api-promises";
import { brokenCliPromises, cliPromises } from "./cli-promises";
import { promisedApi, promisedCli } from "./promised";

it("keeps all that docs/openapi.json promises", () => {
  expect(Object.keys(promisedApi().paths)).toContain("/executions");
  expect(brokenApiPromises(promisedApi(), openApiDocument(ROUTES))).toEqual([]);
});

it("keeps all that docs/cli-flags.txt promises", () => {
  expect(promisedCli()).toContain("limitproof run --pids-limit VALUE");
  expect(brokenCliPromises(promisedCli(), cliPromises(createProgram()))).toEqual([]);
});

it("has all that there is in those two files; if not, run `npm run promises`", () => {
  expect(promisedApi()).toEqual(JSON.parse(JSON.stringify(openApiDocument(ROUTES))));
  expect(promisedCli()).toEqual(cliPromises(createProgram()));
});

describe("a change to a route", () => {
  const tagged = (type: string, fields: z.ZodRawShape) => z.object({ type: z.literal(type), ...fields });
  const [state, count] = [z.enum(["on", "off"]), z.number()];
  const event = z.union([tagged("a", { count }), tagged("b", { count })]);
  const [body, response] = [z.object({ code: z.string().optional() }), z.object({ state, event })];
  const query = z.object({ q: z.string().optional() });
  const route: Route = {
    name: "x",
    method: "POST",
    path: "/x",
    scope: "run",
    summary: "",
    query,
    body,
    response,
    handle: () => null,
  };
  const broken = (change: Partial<Route>) =>
    brokenApiPromises(openApiDocument([route]), openApiDocument([{ ...route, ...change }])).join("\n");

  it.each<[string, Partial<Route>]>([
    ["dropped: POST /x", { path: "/y" }],
    ["is named x", { name: "y" }],
    ["is open to scope run", { scope: "admin" }],
    ["POST /x 200", { statuses: { 201: "Made" } }],
    ["query q", { query: z.object({}) }],
    ["now required: POST /x query q", { query: query.required() }],
    ["body.code", { body: z.object({}) }],
    ["body.code can be string", { body: z.object({ code: z.number().optional() }) }],
    ["now required: POST /x body.more", { body: body.extend({ more: z.string() }) }],
    ['state can be "off"', { response: response.extend({ state: z.enum(["on"]) }) }],
    ["state is always present", { response: response.partial() }],
    ['event<"b">.count', { response: response.extend({ event: z.union([tagged("a", { count }), tagged("b", {})]) }) }],
  ])("is caught: %s", (complaint, change) => expect(broken(change)).toContain(complaint));

  it("passes when it only adds", () => {
    const more = z.object({ needed: z.string() }).optional();
    const wider = response.extend({ state: z.enum(["on", "off", "dim"]).meta({ id: "State" }), more });
    expect(broken({ scope: "read", body: body.extend({ more }), response: wider })).toBe("");
  });
});

describe("a change to a command", () => {
  const flags = (...options: Option[]) =>
    cliPromises(options.reduce((all, one) => all.addOption(one), new Command("x")));
  const mode = (spelling = "-m, --mode <M>", choices = ["a", "b"]) => new Option(spelling).choices(choices);

  it.each([
    ["dropped: x -m VALUE", mode("--mode <M>")],
    ["dropped: x --mode VALUE", mode("-m, --mode")],
    ["dropped: x --mode b", mode(undefined, ["a"])],
    ["new: x requires --mode", mode().makeOptionMandatory()],
  ])("is caught: %s", (complaint, changed) => {
    expect(brokenCliPromises(flags(mode()), flags(changed))).toContain(complaint);
  });

  it("passes when it only adds", () => {
    expect(brokenCliPromises(flags(mode()), flags(mode(undefined, ["a", "b", "c"]), new Option("--more")))).toEqual([]);
  });
});
