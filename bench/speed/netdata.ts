import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, writeFileSync } from "node:fs";
import { get, type IncomingMessage } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { runFolder } from "../../e2e/lab/lab-run";
import { cpuPercents, machineCpuMs } from "./meters";

const FINDS_CGROUPS_MS = 20_000;

/** Netdata at its cheapest for the same job: only its cgroup collector, with history, and no alarms or names. */
const settings = (folder: string): string => `
[global]
run as user = root
[directories]
cache = ${folder}
lib = ${folder}
log = ${folder}
[web]
bind to = unix:${folder}/web.sock
${["health", "ml", "statsd", "registry"].map((part) => `[${part}]\nenabled = no`).join("\n")}
[plugins]
enable running new plugins = no
${["proc", "diskspace", "tc", "idlejitter", "timex", "statsd", "netdata monitoring"].map((name) => `${name} = no`).join("\n")}
[plugin:cgroups]
run script to rename cgroups matching = !*
script to get cgroup network interfaces = /bin/true
`;

/** The machine's CPU while Netdata watches `count` containers. */
export async function underNetdata(program: string, count: number, windowMs: number): Promise<number> {
  const folder = mkdtempSync(join(runFolder(), "netdata-"));
  writeFileSync(join(folder, "netdata.conf"), settings(folder));
  const netdata = spawn(program, ["-D", "-c", join(folder, "netdata.conf")], {
    env: { ...process.env, DISABLE_TELEMETRY: "1", DO_NOT_TRACK: "1" },
    stdio: "ignore",
  });
  const exited = once(netdata, "exit");
  try {
    await sleep(FINDS_CGROUPS_MS);
    const [machine = NaN] = await cpuPercents(windowMs, machineCpuMs);
    const request = get({ socketPath: join(folder, "web.sock"), path: "/api/v1/charts" });
    const [response] = (await once(request, "response")) as [IncomingMessage];
    const { charts } = (await json(response)) as { charts: object };
    const watched = Object.keys(charts).filter((name) => /^cgroup_.*[0-9a-f]{12}\.cpu$/.test(name)).length;
    if (watched < count) throw new Error(`Netdata watched only ${watched} of ${count} containers.`);
    return machine;
  } finally {
    netdata.kill();
    await exited;
  }
}
