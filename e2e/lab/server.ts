import { spawn, type ChildProcess } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { readKept } from "../../lib/access/kept-secret";
import { Client } from "../../lib/client";
import { packagePath } from "../../lib/util/package-path";
import { runFolder } from "./lab-run";

export const ADMIN_TOKEN = "the-admin-token-of-a-test-0123456789";
export const CLI = packagePath("dist/cli.js");

export interface ServerOptions {
  /** By name. The first is the default. */
  engines: Record<string, { url: string }>;
  /** An earlier server's, to start again on what it stored. */
  dataDir?: string;
  /** The text of a policy file. */
  config?: string;
  /** Keeps the default pool. Otherwise there is none unless `config` has one, as most warm sandboxes would go unused. */
  warm?: boolean;
  flags?: string[];
  /** A command that execs the server, such as nsenter. */
  through?: string[];
  env?: Record<string, string | undefined>;
  /** Null has it make its own admin token, and keep that in the data folder. */
  token?: string | null;
}

export interface LabServer {
  url: string;
  dataDir: string;
  /** The value of the owner label on its containers. */
  owner: string;
  /** Has the admin token. */
  client: Client;
  process: ChildProcess;
  /** All that it has logged. */
  log(): string;
  /** A request with the admin token, to a path such as /api/v1/engines. */
  fetch(path: string, init?: RequestInit): Promise<Response>;
  /** Resolves to its exit code. */
  stop(signal?: NodeJS.Signals): Promise<number | null>;
}

/** Starts the built server, as a user would, on a free port. `npm run build:cli` brings it up to date. */
export async function startServer({
  engines,
  config = "",
  warm = /^pool:/m.test(config),
  flags = [],
  through = [],
  env,
  token = ADMIN_TOKEN,
  ...options
}: ServerOptions): Promise<LabServer> {
  const dataDir = options.dataDir ?? mkdtempSync(join(runFolder(), "data-"));
  const args = ["serve", "--data", dataDir, ...(flags.includes("--port") ? [] : ["--port", "0"])];
  for (const [name, { url }] of Object.entries(engines)) args.push("--engine", `${name}=${url}`);
  if ((config !== "" || !warm) && !flags.includes("--config")) {
    const file = join(mkdtempSync(join(runFolder(), "config-")), "limitproof.yaml");
    writeFileSync(file, warm ? config : `${config}\npool: { size: 0 }`);
    args.push("--config", file);
  }

  const [program, ...rest] = [...through, process.execPath, CLI, ...args, ...flags];
  const child = spawn(program!, rest, {
    env: { ...process.env, LIMITPROOF_TOKEN: token ?? undefined, ...env },
    stdio: ["ignore", "pipe", "pipe"],
  });
  const kill = () => child.kill("SIGKILL");
  process.on("exit", kill);
  const exited = once(child, "close").finally(() => process.off("exit", kill));
  let log = "";
  child.stderr.on("data", (chunk) => (log += chunk));
  const [line] = await Promise.race([once(createInterface(child.stdout), "line"), exited]);
  if (typeof line !== "string") throw new Error(`The server ended with ${child.signalCode ?? `code ${line}`}: ${log}`);

  // With --public-url the printed address is the proxy's.
  const { url } = JSON.parse(readFileSync(join(dataDir, "server.json"), "utf8") || "{}") as { url?: string };
  const address = url ?? /http:\/\/[\w.]+:\d+/.exec(line)![0];
  const secret = token ?? readKept(dataDir, "admin-token")!;
  return {
    url: address,
    dataDir,
    owner: readFileSync(join(dataDir, "instance-id"), "utf8").trim(),
    client: new Client({ url: address, token: secret }),
    process: child,
    log: () => log,
    fetch: (path, init) =>
      fetch(address + path, { ...init, headers: { authorization: `Bearer ${secret}`, ...init?.headers } }),
    stop: async (signal = "SIGTERM") => {
      child.kill(signal);
      return (await exited)[0] as number | null;
    },
  };
}

/** Stops a server that was started through `unshare --fork`, which passes no signal on. */
export async function stopUnshared({ process: unshare }: LabServer): Promise<void> {
  const pid = Number(readFileSync(`/proc/${unshare.pid}/task/${unshare.pid}/children`, "utf8"));
  // To kill(2), 0 means this whole process group.
  if (pid > 0) process.kill(pid, "SIGTERM");
  await once(unshare, "close");
}
