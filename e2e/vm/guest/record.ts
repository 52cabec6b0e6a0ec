import { createInterface } from "node:readline";
import { buffer } from "node:stream/consumers";
import { connect } from "../../../lib/docker/connect";
import { discoverEndpoints } from "../../../lib/docker/discovery";
import type { DockerApi } from "../../../lib/docker/api";
import { frameReader } from "../../../lib/docker/frames";
import { readHost, type HostTarget } from "../../../lib/docker/host/read-host";
import type { HostReading } from "../../../lib/docker/host/reading";
import { COUNTER_FILES } from "../../../lib/kernel/counters";
import { readKernelFile } from "../../../lib/kernel/files";
import { InsideFiles, SHOW_FUNCTION } from "../../../lib/kernel/inside";
import { RECORD_FIELDS } from "../../../lib/limits/docker/binding";
import { READS } from "../../../lib/limits/registry";
import type { ContainerFixture, KernelFiles } from "../fixtures";

// Runs in the guest as an ordinary user, and stays, since Node starts slowly there. For each line "URL" or
// "URL CONTAINER" it prints what limitproof reads of that engine's host, or of that container.
for await (const line of createInterface(process.stdin)) {
  const [url, container] = line.split(" ");
  const endpoint = discoverEndpoints([], { DOCKER_HOST: url })[0]!;
  const { api: engine, facts } = await connect(endpoint, 300_000);
  const target = { endpoint, api: engine, facts, labels: { "limitproof.owner": "record" } };
  console.log(JSON.stringify(container ? await recordContainer(engine, container) : await recordHost(target)));
  engine.close();
}

async function recordHost(target: HostTarget): Promise<HostReading> {
  const reading = await readHost(target);
  // The rest of systemd's own unit files plays no part.
  for (const path of Object.keys(reading.files).filter((each) => /lib\/systemd\/.*[^/]$/.test(each))) {
    reading.files[path] = reading.files[path]?.match(/^(\[|Delegate).*$/gm)?.join("\n") ?? "";
  }
  return reading;
}

function read(paths: string[]): KernelFiles {
  const files = paths.map((path) => [path, readKernelFile(path)]).filter(([, text]) => text !== null);
  return Object.fromEntries(files) as KernelFiles;
}

async function recordContainer(engine: DockerApi, name: string): Promise<ContainerFixture> {
  const { Id, State, Config, HostConfig } = (await engine.inspect(name))!;
  const proc = ["stat", "cgroup", ...READS.proc].map((file) => `/proc/${State.Pid}/${file}`);
  const parts = `/sys/fs/cgroup${readKernelFile(`/proc/${State.Pid}/cgroup`)?.trim().slice(3)}`.split("/");
  const cgroups = parts.map((_, depth) => parts.slice(0, depth + 1).join("/")).slice(3);
  const limits = cgroups.flatMap((folder) => READS[2].map((file) => `${folder}/${file}`));
  const files = read([...proc, ...limits]);
  files["/proc/self/mountinfo"] = /^.* - cgroup2 .*$/m.exec(readKernelFile("/proc/self/mountinfo") ?? "")?.[0] ?? "";

  const moments: ContainerFixture["moments"] = [];
  for await (const stats of await engine.stats(Id, new AbortController().signal)) {
    const counters = read(COUNTER_FILES[2].map((file) => `${cgroups.at(-1)}/${file}`));
    const moment = { clockMs: Math.round(performance.now()), counters, stats };
    if (moments.length === 0 || moment.clockMs - moments[0]!.clockMs > 4000) moments.push(moment);
    if (moments.length === 2) break;
  }

  const paths = new InsideFiles(2, 1, true).evidencePaths;
  const { stream } = await engine.exec(Id, ["sh", "-c", `${SHOW_FUNCTION}; show "$@"`, "sh", ...paths]);
  let inside = "";
  frameReader((_stream, bytes) => (inside += bytes.toString()))(await buffer(stream));

  const fields = Object.entries(HostConfig).filter(([field]) => RECORD_FIELDS.includes(`HostConfig.${field}`));
  const record = {
    Id,
    State: { Pid: State.Pid },
    Config: { User: Config.User },
    HostConfig: Object.fromEntries(fields),
  };
  return { record: record as ContainerFixture["record"], files, moments, inside };
}
