import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { shellQuote } from "../../lib/contract";
import { Client } from "../../lib/client";
import { packagePath } from "../../lib/util/package-path";
import { ADMIN_TOKEN } from "../lab/server";
import { APP_FOLDER } from "./boot-guest";
import { freePort, type Vm } from "./vm";

export interface GuestServer {
  url: string;
  client: Client;
  stop: () => Promise<void>;
}

/** A sandbox that is made for the pool would take the emulator's CPU from what is being measured. */
export const NO_POOL = "pool: { size: 0 }";

/** On one CPU: when V8 writes code on one emulated CPU and runs it on another, Node can die of an illegal instruction. */
const LIMITPROOF = `taskset -c 2 node ${APP_FOLDER}/dist/cli.js`;

/** Copies this checkout's build of the command into the guest. */
export function installApp(vm: Vm): Promise<void> {
  return vm.copy(packagePath(), ["dist", "package.json", "prisma/migrations", "shell"], APP_FOLDER);
}

export async function guestDoctor(vm: Vm, flags = ""): Promise<{ exitCode: number; stdout: string }> {
  const stdout = await vm.run(`${LIMITPROOF} doctor ${flags}; echo $?`);
  return { exitCode: Number(stdout.slice(-1)), stdout: stdout.slice(0, -1) };
}

/** Serves as the ordinary user `ops`, on the engines that it discovers. `config` is the text of a policy file. */
export async function startGuestServer(vm: Vm, config = "{}"): Promise<GuestServer> {
  const port = await freePort();
  await vm.forward(`127.0.0.1:${port}:127.0.0.1:${port}`);
  // Without the cpu controller, a runaway would starve the emulated server of the time to take a sample.
  const script = `sudo renice -n -15 $$ >/dev/null && cd "$(mktemp -d)" && echo ${shellQuote(config)} >config.yaml || exit
    LIMITPROOF_TOKEN=${ADMIN_TOKEN} ${LIMITPROOF} serve --port ${port} --data data --config config.yaml &
    { read -r _; kill $!; } <&0 >/dev/null & wait %1`;
  const ssh = spawn("ssh", [...vm.sshFlags, "guest", script], { stdio: ["pipe", "pipe", "inherit"] });
  const exited = once(ssh, "exit");
  const [line] = await Promise.race([once(createInterface(ssh.stdout), "line"), exited]);
  if (typeof line !== "string") throw new Error(`The guest's server ended with code ${line}.`);

  const url = `http://127.0.0.1:${port}`;
  const stop = async (): Promise<void> => {
    ssh.stdin.end();
    await exited;
  };
  return { url, client: new Client({ url, token: ADMIN_TOKEN }), stop };
}
