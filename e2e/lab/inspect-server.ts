import { join } from "node:path";
import { INSTANCE_LABEL } from "../../lib/docker/labels";
import { DATABASE_FILE } from "../../lib/store/database";
import { openClient } from "../../lib/store/one-connection";
import type { LabEngine } from "./engines";
import type { LabServer } from "./server";

/** One series of /metrics, written as it is there: `limitproof_engine_reachable{engine="ok"}`. */
export async function metric(server: LabServer, series: string): Promise<number | undefined> {
  const lines = (await (await server.fetch("/metrics")).text()).split("\n");
  // A lab engine has one host, named after the machine.
  const line = lines.map((each) => each.replace(/,host="[^"]*"}/, "}")).find((each) => each.startsWith(`${series} `));
  return line === undefined ? undefined : Number(line.slice(series.length));
}

/** The server's containers on an engine, in any state. */
export async function ownContainers(engine: Pick<LabEngine, "docker">, server: LabServer): Promise<string[]> {
  const filter = `label=${INSTANCE_LABEL}=${server.owner}`;
  const list = await engine.docker("ps", "--all", "--filter", filter, "--format", "{{.Names}} {{.Status}}");
  return list.split("\n").filter(Boolean);
}

/** The first column of each row. Write only while no server runs. */
export async function queryDatabase(dataDir: string, sql: string): Promise<unknown[]> {
  const client = openClient(join(dataDir, DATABASE_FILE));
  try {
    return (await client.execute(sql)).rows.map((row) => row[0]);
  } finally {
    client.close();
  }
}

export async function damageIn(dataDir: string): Promise<unknown[]> {
  const findings = await queryDatabase(dataDir, "PRAGMA integrity_check");
  return [...findings.filter((line) => line !== "ok"), ...(await queryDatabase(dataDir, "PRAGMA foreign_key_check"))];
}

/** Starts a program that prints, then sleeps, and resolves to its execution once it has printed. */
export async function startSleeper(server: LabServer, engine?: string) {
  const request = { language: "shell", code: "echo started; sleep 100", timeoutMs: 100_000 } as const;
  const { id } = await server.client.run({ ...request, engine, wait: false });
  for await (const { type, data } of server.client.watchExecution(id)) {
    if (type === "events" && data.items.some((event) => event.type === "output")) return server.client.getExecution(id);
  }
  throw new Error(`The program did not start: ${(await server.client.getExecution(id)).summary}`);
}
