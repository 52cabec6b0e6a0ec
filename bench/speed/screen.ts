import { setTimeout as sleep } from "node:timers/promises";
import { chromium } from "@playwright/test";
import { ADMIN_TOKEN, type LabServer } from "../../e2e/lab/server";
import { findPrograms } from "../../lib/images/find-programs";
import { print, spread } from "./figures";

const LOADS = 5;
/** Chromium is busy for a while with a new tab of its own, which is no part of the screen's time. */
const NEW_TAB_MS = 1000;

/** From the start of the navigation, by the page's own clock: Playwright's waits look only every half second. */
const GAUGES_PAINTED = `new Promise((resolve) => {
  const shown = () => /\\d [KM]iB/.test(document.querySelector('[aria-label="Sandboxes"]')?.textContent);
  const look = () => (shown() ? setTimeout(() => resolve(performance.now())) : requestAnimationFrame(look));
  requestAnimationFrame(look);
})`;

const LONG_TASKS = (forMs: number): string => `new Promise((resolve) => {
  const durations = [];
  new PerformanceObserver((list) => durations.push(...list.getEntries().map((task) => task.duration))).observe({ type: "longtask" });
  setTimeout(() => resolve(durations), ${forMs});
})`;

/** The Sandboxes screen in Chromium, each time with an empty cache. */
export async function screen(server: LabServer, liveMs: number): Promise<void> {
  const browser = await chromium.launch({ executablePath: process.env.CHROMIUM_PATH ?? findPrograms("chromium")[0] });
  try {
    const times: number[] = [];
    for (let load = 0; load <= LOADS; load++) {
      const page = await browser.newPage({ viewport: { width: 1280, height: 900 } });
      await sleep(NEW_TAB_MS);
      await page.goto(`${server.url}/?token=${ADMIN_TOKEN}`, { waitUntil: "commit" });
      const ms = await page.evaluate<number>(GAUGES_PAINTED);
      if (load === 0) print("screen: the server's first page, which loads Next", `${ms.toFixed(0)} ms`);
      else times.push(ms);
      if (load === LOADS) {
        const tasks = await page.evaluate<number[]>(LONG_TASKS(liveMs));
        print("screen: rows with gauges", spread(times));
        print(
          `screen: tasks over 50 ms in ${liveMs / 1000} s live`,
          String(tasks.length),
          ...tasks.map((task) => `${task} ms`),
        );
      }
      await page.close();
    }
  } finally {
    await browser.close();
  }
}
