import { readFile } from "node:fs/promises";
import { listOf, runtimeSchema } from "../../contract";
import { allowanceOf } from "../../policy/allowance";
import { packagePath } from "../../util/package-path";
import { defineRoute, type Route } from "../route";

export const agentRoutes: Route[] = [
  defineRoute({
    name: "listRuntimes",
    method: "GET",
    path: "/runtimes",
    scope: "read",
    summary: "The languages that can run now under each of this token's profiles, on the default engine",
    response: listOf(runtimeSchema),
    handle: async ({ runner, policy, caller }) => ({
      items: await runner.runtimes(allowanceOf(policy, caller).profiles),
    }),
  }),
  defineRoute({
    name: "getPythonClient",
    method: "GET",
    path: "/limitproof.py",
    scope: "read",
    summary: "The Python client, as one file with no dependencies",
    response: ["text/x-python"],
    handle: async () =>
      new Response(await readFile(packagePath("python", "limitproof.py"), "utf8"), {
        headers: { "content-type": "text/x-python; charset=utf-8" },
      }),
  }),
];
