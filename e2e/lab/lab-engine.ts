import { randomUUID } from "node:crypto";
import { dockerCli, removeLabelled } from "./docker-cli";
import { runLabel } from "./lab-run";

export interface LabEngine {
  url: string;
  /** Runs the Docker CLI against this engine, and returns its trimmed stdout. */
  docker(...args: string[]): Promise<string>;
  /** `docker run -d`; returns the container's id. It is removed after the Vitest file, or else after the run. */
  run(...args: string[]): Promise<string>;
}

const FILE_LABEL = `limitproof.test-file=${randomUUID()}`;
const usedUrls = new Set<string>();

/** A private engine's containers go down with it, so only a shared one is swept. */
export function labEngine(url: string, shared: boolean): LabEngine {
  return {
    url,
    docker: (...args) => dockerCli(url, args),
    run: (...args) => {
      if (shared) usedUrls.add(url);
      const own = ["--label", runLabel(), "--label", FILE_LABEL, "--pull", "never"];
      return dockerCli(url, ["run", "--detach", ...own, ...args]);
    },
  };
}

/** Removes what this process has started on shared engines with `run`. */
export async function removeStartedContainers(): Promise<void> {
  const urls = [...usedUrls];
  usedUrls.clear();
  await Promise.all(urls.map((url) => removeLabelled(url, FILE_LABEL)));
}
