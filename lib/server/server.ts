import { once } from "node:events";
import { rmSync } from "node:fs";
import { createServer, type Server } from "node:http";
import { isIPv6, type AddressInfo } from "node:net";
import { getRequestListener } from "@hono/node-server";
import { addressFile, writeAddress } from "../access/address-file";
import { Site, type SiteOptions } from "../access/site";
import { createApi } from "../api/api";
import { LimitproofError, messageOf } from "../contract";
import { within } from "../util/timeout";
import { createApp, type App, type AppOptions } from "./app";
import { pages } from "./pages";

/** An engine that hangs must not keep the dashboard, which would say so, from starting. */
const ENGINES_MS = 5000;
/** Longer than a proxy or a client keeps an idle connection, so that it is never closed under a request. */
const KEEP_ALIVE_MS = 75_000;
const LAST_ANSWERS_MS = 200;

export interface ServerOptions extends AppOptions, SiteOptions {
  port: number;
}

export interface RunningServer {
  app: App;
  /** Where this machine reaches it. */
  url: string;
  close: () => Promise<void>;
}

async function listen(server: Server, { host, port }: ServerOptions): Promise<string> {
  await once(server.listen(port, host), "listening").catch((error: NodeJS.ErrnoException) => {
    const problem =
      error.code === "EADDRINUSE"
        ? `--port: ${port} is in use; choose another`
        : `--host and --port: ${messageOf(error)}`;
    throw new LimitproofError("invalid-request", problem);
  });
  const name = host === "0.0.0.0" || host === "::" ? "127.0.0.1" : isIPv6(host) ? `[${host}]` : host;
  return `http://${name}:${(server.address() as AddressInfo).port}`;
}

export async function startServer(options: ServerOptions): Promise<RunningServer> {
  const app = await createApp(options);
  const api = createApi(app, new Site(options), pages());
  // Next needs the platform's own Request and Response.
  const listener = getRequestListener(api.fetch, { overrideGlobalObjects: false });
  const server = createServer(
    { keepAliveTimeout: KEEP_ALIVE_MS },
    (request, response) => void listener(request, response),
  );

  app.store.reserve.start();
  await app.retention.start();
  await within(ENGINES_MS, app.fleet.settled());
  const url = await listen(server, options).catch(async (error: unknown) => {
    await app.close();
    throw error;
  });
  app.runner.egress.shield(url, options.publicUrl);
  writeAddress(options.dataDir, { url, publicUrl: options.publicUrl ?? null });
  app.alerts.start(options.publicUrl ?? url);
  app.workspaces.start();

  const close = async (): Promise<void> => {
    rmSync(addressFile(options.dataDir), { force: true });
    // Callers who are waiting get their answers while the database is still open.
    await app.runner.close();
    await within(LAST_ANSWERS_MS, once(server.close(), "close"));
    server.closeAllConnections();
    await app.close();
  };
  return { app, url, close };
}
