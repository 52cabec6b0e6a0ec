// How smoothly the first screen scrolls with many rows, each of which gets a new sample every second.
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { parseArgs } from "node:util";
import { chromium } from "@playwright/test";
import { recorded } from "../components/testing/recorded";
import { ownRun, runFolder } from "../e2e/lab/lab-run";
import { ADMIN_TOKEN, startServer } from "../e2e/lab/server";
import { encodeMessage } from "../lib/api/event-stream";
import { findPrograms } from "../lib/images/find-programs";

const { values } = parseArgs({
  options: { rows: { type: "string", default: "2000" }, seconds: { type: "string", default: "10" } },
});
const {
  engines,
  sandboxes: [sandbox],
  services,
} = recorded.snapshot;
const service = services.find(({ name }) => name === sandbox?.name);
if (!sandbox?.sample || !service) throw new Error("The recording has no sampled container");
const { sample } = sandbox;
const names = Array.from({ length: Number(values.rows) }, (_, index) => `copy-${index}`);
const snapshot = {
  engines,
  sandboxes: names.map((name) => ({ ...sandbox, id: name, name, service: { group: null, name } })),
  services: names.map((name) => ({ ...service, name, sandboxIds: [name] })),
};

// Copies of a recorded container stand in for the stream, since so many real ones would take the browser's CPU.
const stream = createServer((_request, response) => {
  response.writeHead(200, { "content-type": "text/event-stream" });
  response.write(encodeMessage({ type: "snapshot", data: snapshot }));
  const timer = setInterval(() => {
    const at = new Date().toISOString();
    const items = names.map((id) => ({ id, sample: { ...sample, at, cpuPercent: 100 * Math.random() } }));
    response.write(encodeMessage({ type: "samples", data: { items } }));
  }, 1000);
  response.on("close", () => clearInterval(timer));
}).listen(0, "127.0.0.1");
await once(stream, "listening");

const endRun = ownRun();
const server = await startServer({ engines: { absent: { url: `unix://${runFolder()}/absent.sock` } } });
const browser = await chromium.launch({ executablePath: process.env.CHROMIUM_PATH ?? findPrograms("chromium")[0] });
try {
  const page = await browser.newPage({ viewport: { width: 1280, height: 900 } });
  const url = `http://127.0.0.1:${(stream.address() as AddressInfo).port}/`;
  await page.route("**/api/v1/events", (route) => route.continue({ url }));
  await page.goto(`${server.url}/?sort=-cpu&token=${ADMIN_TOKEN}`);
  await page
    .getByRole("link", { name: /^copy-/ })
    .first()
    .waitFor();
  const frames = await page.evaluate(
    async (ms) => {
      const gaps: number[] = [];
      for (let last = await new Promise<number>(requestAnimationFrame), end = last + ms; last < end;) {
        scrollBy(0, 40);
        const now = await new Promise<number>(requestAnimationFrame);
        gaps.push(now - last);
        last = now;
      }
      return gaps.sort((a, b) => a - b);
    },
    1000 * Number(values.seconds),
  );
  const at = (share: number): string => `${frames[Math.floor(share * (frames.length - 1))]?.toFixed(0)} ms`;
  console.log(`${names.length} rows, sorted by CPU, scrolled for ${values.seconds} s.`);
  console.log(`Between frames: median ${at(0.5)}, p95 ${at(0.95)}, longest ${at(1)}.`);
} finally {
  await browser.close();
  stream.close().closeAllConnections();
  await server.stop();
  await endRun();
}
