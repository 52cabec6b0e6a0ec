import { mkdtempSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { output } from "../../scripts/setup/commands";
import { TEST_IMAGE, type LabEngine } from "./engines";
import { runFolder, runLabel } from "./lab-run";

type Services = Record<string, Record<string, unknown>>;

const shell = (script: string) => ["sh", "-c", script.replaceAll("$", "$$$$")];
const python = (...lines: string[]) => ["python3", "-uc", lines.join("\n")];

/** Commands for services. Each bounds its own memory and time. */
export const PROGRAMS = {
  idle: shell("echo ready; exec sleep 900"),
  /** Takes so many MiB a second, up to `mostMib`. */
  leak: (mibPerSecond: number, mostMib: number) =>
    python(
      "import time",
      "held = []",
      `while len(held) < ${mostMib}:`,
      "    held.append(b'x' * 2**20)",
      `    if len(held) % 8 == 0: print(f'cache holds {len(held)} MiB')`,
      `    time.sleep(1 / ${mibPerSecond})`,
      "time.sleep(900)",
    ),
  hold: (mib: number) => python("import time", `held = b'x' * ${mib} * 2**20`, "time.sleep(900)"),
  spin: shell("exec timeout 900 sh -c 'while :; do :; done'"),
  crash: (lastLine: string) => shell(`echo starting; sleep 0.3; echo "${lastLine}" >&2; exit 1`),
  shell,
  python,
};

/** A project of real Docker Compose on a lab engine. Its services get the test image and the engine's own bridge. */
export function composeProject(engine: LabEngine, name: string) {
  const file = join(mkdtempSync(join(runFolder(), "compose-")), "compose.json");
  const env = { ...process.env, DOCKER_HOST: engine.url, DOCKER_CONTEXT: undefined };
  const compose = (...args: string[]) =>
    output("docker-compose", ["--project-name", name, "--file", file, ...args], { env });
  return {
    compose,
    /** Also a redeploy: Compose makes anew each service whose definition has changed. */
    up(services: Services) {
      const usual = { image: TEST_IMAGE, network_mode: "bridge", labels: [runLabel()], stop_grace_period: "0s" };
      const entries = Object.entries(services).map(([service, own]) => [service, { ...usual, ...own }]);
      writeFileSync(file, JSON.stringify({ services: Object.fromEntries(entries) }));
      return compose("up", "--detach");
    },
    down: () => compose("down"),
  };
}
