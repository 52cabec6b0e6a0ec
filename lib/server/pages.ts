import { existsSync } from "node:fs";
import type { IncomingMessage, ServerResponse } from "node:http";
import { RESPONSE_ALREADY_SENT } from "@hono/node-server/utils/response";
import type { Context } from "hono";
import type { ApiEnv } from "../api/route";
import { LimitproofError } from "../contract";
import { packagePath } from "../util/package-path";

type Handler = (request: IncomingMessage, response: ServerResponse) => Promise<void>;

/** Set by `npm run dev`: pages are compiled as they are asked for, and reload as their files change. */
const dev = process.env.LIMITPROOF_DEV === "1";

/** Hot reload evaluates the modules that changed. */
function allowEval(response: ServerResponse): void {
  const policy = String(response.getHeader("content-security-policy"));
  response.setHeader("content-security-policy", policy.replace("script-src", "script-src 'unsafe-eval'"));
}

async function prepareNext(): Promise<Handler> {
  Object.assign(process.env, { NODE_ENV: dev ? "development" : "production", NEXT_TELEMETRY_DISABLED: "1" });
  const { default: next } = await import("next");
  const app = next({ dev, dir: packagePath(), quiet: !dev });
  await app.prepare();
  return app.getRequestHandler();
}

/** Serves the dashboard. Next is loaded for the first page, so a server that only agents use never pays for it. */
export function pages(): (http: Context<ApiEnv>) => Promise<Response> {
  let handler: Promise<Handler> | undefined;
  return async ({ env }) => {
    if (dev) allowEval(env.outgoing);
    else if (!handler && !existsSync(packagePath(".next/BUILD_ID"))) {
      throw new LimitproofError("not-found", "The dashboard has not been built; run: npm run build");
    }
    await (
      await (handler ??= prepareNext())
    )(env.incoming, env.outgoing);
    return RESPONSE_ALREADY_SENT;
  };
}
