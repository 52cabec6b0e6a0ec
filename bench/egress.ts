import { spawn } from "node:child_process";
import { once } from "node:events";
import { parseArgs } from "node:util";
import { sharedEngine, TEST_IMAGE } from "../e2e/lab/engines";
import { ownRun } from "../e2e/lab/lab-run";
import { NO_UPSTREAM } from "../e2e/lab/listeners";
import { startServer } from "../e2e/lab/server";
import { formatBytes, MIB } from "../lib/contract";
import { median, ratio } from "./speed/figures";
import { residentMb } from "./speed/meters";

const LEAST_SHARE = 0.5;
const MOST_GROWTH_MB = 100;
/** In bytes a second. */
const LINKS = { "A source paced at 1 Gbit/s": 125e6, "A source at memory speed": Infinity };

const { values: options } = parseArgs({
  options: { mib: { type: "string", default: "1024" }, rounds: { type: "string", default: "3" } },
});
const bytes = Number(options.mib) * MIB;

/** Answers /BYTES/RATE, and prints its port. It ends itself after half an hour. */
const SOURCE = `const [piece, sleep] = [Buffer.alloc(${MIB}), require("timers/promises").setTimeout];
setTimeout(process.exit, 1800000);
const server = require("http").createServer((asked, response) => {
  const [bytes, rate, started] = [...asked.url.split("/").slice(1).map(Number), performance.now()];
  require("stream").pipeline(async function* () {
    for (let sent = 0; sent < bytes; sent += piece.length) {
      const early = started + (1000 * sent) / rate - performance.now();
      if (early > 0) await sleep(early);
      yield piece;
    }
  }, response.setHeader("content-length", bytes), () => {});
}).listen(Number(process.argv[2]), process.argv[1], () => console.log(server.address().port));`;

const DOWNLOAD = `import os, time, urllib.request
started, room, count = time.monotonic(), bytearray(1 << 20), 0
with urllib.request.urlopen(os.environ["URL"]) as answer:
    while got := answer.readinto(room): count += got
print(count, time.monotonic() - started)`;

const endRun = ownRun();
const engine = await sharedEngine("ok");
// A lab engine has a network of its own, so a connected sandbox needs its source in a container beside it.
const beside = await engine.run(TEST_IMAGE, "node", "-e", SOURCE, "0.0.0.0", "8000");
const local = spawn(process.execPath, ["-e", SOURCE, "127.0.0.1", "0"], { stdio: ["ignore", "pipe", "inherit"] });
const sources = {
  direct: `${await engine.docker("inspect", "--format", "{{.NetworkSettings.Networks.bridge.IPAddress}}", beside)}:8000`,
  proxied: `127.0.0.1:${parseInt(String(await once(local.stdout, "data")))}`,
};
const config = `profiles:
  direct: { timeout: 5m, limits: { cpu: 1, network: null } }
  proxied: { timeout: 5m, limits: { cpu: 1, network: { mode: allow, hosts: ["${sources.proxied}"] } } }`;
const server = await startServer({ engines: { engine }, config, env: NO_UPSTREAM });

/** In MB a second, by the program's own clock. */
async function download(profile: keyof typeof sources, size: number, rate: number): Promise<number> {
  const env = { URL: `http://${sources[profile]}/${size}/${rate}` };
  const { stdout, stderr, summary } = await server.client.run({ profile, image: TEST_IMAGE, code: DOWNLOAD, env });
  const [count, seconds = NaN] = stdout.split(" ").map(Number);
  if (count !== size) throw new Error(`${summary}: ${stderr}`);
  return size / seconds / 1e6;
}

try {
  await download("proxied", MIB, Infinity);
  const before = residentMb(server.process.pid);
  let peak = before;
  using _meter = setInterval(() => (peak = Math.max(peak, residentMb(server.process.pid))), 100);

  console.log(`${formatBytes(bytes)} by urllib at one core, the median of ${options.rounds}.\n`);
  console.log("| Link | Direct | Through the proxy | Share |\n|---|---|---|---|");
  for (const [link, rate] of Object.entries(LINKS)) {
    const speeds = { direct: [] as number[], proxied: [] as number[] };
    for (let round = 0; round < Number(options.rounds); round++) {
      for (const way of ["direct", "proxied"] as const) speeds[way].push(await download(way, bytes, rate));
    }
    const [direct, proxied] = [median(speeds.direct), median(speeds.proxied)];
    const share = `${ratio(proxied, direct)}${proxied < LEAST_SHARE * direct ? ", UNDER half" : ""}`;
    console.log(`| ${link} | ${direct.toFixed(0)} MB/s | ${proxied.toFixed(0)} MB/s | ${share} |`);
    if (proxied < LEAST_SHARE * direct) process.exitCode = 1;
  }
  console.log(`\nThe server's memory went from ${before.toFixed(0)} MB to a peak of ${peak.toFixed(0)} MB.`);
  if (peak - before > MOST_GROWTH_MB) process.exitCode = 1;
} finally {
  local.kill();
  await server.stop();
  await endRun();
}
