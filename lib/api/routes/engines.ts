import { z } from "zod";
import { engineSchema, listOf } from "../../contract";
import { mayNameImage } from "../../policy/apply-policy";
import { defineRoute, type Route } from "../route";

export const engineRoutes: Route[] = [
  defineRoute({
    name: "listEngines",
    method: "GET",
    path: "/engines",
    scope: "read",
    summary: "Every engine, with the diagnosis of its host",
    response: listOf(engineSchema),
    handle: ({ fleet }) => ({ items: fleet.views() }),
  }),
  defineRoute({
    name: "recheckEngine",
    method: "POST",
    path: "/engines/:name/recheck",
    scope: "admin",
    summary: "Diagnose an engine again now",
    response: engineSchema,
    async handle({ fleet, param }) {
      const link = fleet.get(param("name"));
      await link.recheck();
      return fleet.view(link);
    },
  }),
  defineRoute({
    name: "listImages",
    method: "GET",
    path: "/engines/:name/images",
    scope: "read",
    summary: "The images that an engine has. A run token sees those that it may name",
    response: listOf(z.string()),
    async handle({ fleet, policy, caller, param }) {
      const images = await fleet.get(param("name")).require().engine.listImages();
      return { items: images.filter((image) => caller.scope !== "run" || mayNameImage(policy, caller, image)).sort() };
    },
  }),
];
