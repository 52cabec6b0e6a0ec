import { spawn } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { build } from "esbuild";
import { APP_FOLDER, bootGuest } from "./boot-guest";
import { fixturePath } from "./fixtures";
import { ADD_SWAP, HAND_OVER, RELOAD, WRITE_DROP_IN } from "./host-changes";
import { ALL_LIMITS, BASIC_LIMITS, NO_LIMITS, SLEEP, SPIN } from "./loads";
import { SOCKETS, type GuestEngine, type Vm } from "./vm";

// Records the files under fixtures/ again, from fresh guests: all of them, or those named as arguments.

/** Docker's CLI 26.1 drops this flag without a word, so record with another version here. */
const WITH_IO = `${ALL_LIMITS} --device-write-bps /dev/vda:1m`;

async function recordOn(vm: Vm, steps: (recorder: Recorder) => Promise<void>): Promise<void> {
  try {
    const [entry, outfile] = [join(import.meta.dirname, "guest/record.ts"), join(vm.folder, "record.mjs")];
    await build({ entryPoints: [entry], outfile, bundle: true, packages: "external", platform: "node", format: "esm" });
    await vm.copy(vm.folder, ["record.mjs"], APP_FOLDER);
    const recorder = new Recorder(vm);
    await steps(recorder).finally(() => recorder.close());
  } finally {
    await vm.down();
  }
}

class Recorder {
  private readonly ssh;
  private readonly answers;

  constructor(readonly vm: Vm) {
    this.ssh = spawn("ssh", [...vm.sshFlags, "guest", `node ${APP_FOLDER}/record.mjs`], {
      stdio: ["pipe", "pipe", "inherit"],
    });
    this.answers = createInterface(this.ssh.stdout)[Symbol.asyncIterator]();
  }

  close(): void {
    this.ssh.stdin.end();
  }

  host(name: string, engine: GuestEngine): Promise<void> {
    return this.save(fixturePath("hosts", name), engine);
  }

  async container(name: string, engine: GuestEngine, flags: string): Promise<void> {
    const id = await this.vm.docker(engine, `run --detach ${flags}`);
    await this.save(fixturePath("containers", name), engine, id);
    await this.vm.docker(engine, `rm --force ${id}`);
  }

  private async save(path: string, engine: GuestEngine, id = ""): Promise<void> {
    this.ssh.stdin.write(`unix://${SOCKETS[engine]} ${id}\n`);
    const json = (await this.answers.next()).value as string;
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, `${JSON.stringify(JSON.parse(json), null, 1)}\n`);
    console.log(path);
  }
}

async function recordUsual(record: Recorder): Promise<void> {
  const { vm } = record;
  await vm.run(`${ADD_SWAP} && systemctl --user start podman.socket`);
  await record.host("system", "system");
  await record.container("system-limited", "system", `${WITH_IO} ${SPIN}`);
  await record.container("system-unlimited", "system", `${NO_LIMITS} ${SLEEP}`);
  // gVisor cannot start with a disk rate under the systemd driver.
  await record.container("gvisor-limited", "system", `--runtime runsc ${ALL_LIMITS} ${SLEEP}`);
  await record.container("gvisor-unlimited", "system", `--runtime runsc --pids-limit -1 --network none ${SLEEP}`);

  await record.host("podman-undelegated", "podman");
  await record.host("rootless-undelegated", "rootless");
  await record.container("rootless-runaway", "rootless", `${BASIC_LIMITS} --cpu-quota 50000 ${SPIN}`);
  await vm.run(`${WRITE_DROP_IN} && ${RELOAD}`);
  await record.host("rootless-reloaded", "rootless");
  await vm.run(HAND_OVER);
  await record.host("rootless-not-restarted", "rootless");
  await vm.run("systemctl --user restart docker");
  await record.host("rootless", "rootless");
  await record.container("rootless-limited", "rootless", `${WITH_IO} ${SPIN}`);
  await record.container("rootless-unlimited", "rootless", `${NO_LIMITS} ${SLEEP}`);

  await vm.run("sudo systemctl restart user@1000.service && systemctl --user start podman.socket");
  await record.host("podman", "podman");
  await record.container("podman-limited", "podman", `${WITH_IO} ${SPIN}`);
  await record.container("podman-unlimited", "podman", `${NO_LIMITS} ${SLEEP}`);
}

async function recordMemoryDisabled(record: Recorder): Promise<void> {
  await record.host("memory-disabled", "system");
  await record.container("memory-disabled", "system", `${WITH_IO} ${SLEEP}`);
}

const wanted = (guest: string): boolean => process.argv.length === 2 || process.argv.includes(guest);
if (wanted("usual")) await recordOn(await bootGuest(), recordUsual);
if (wanted("memory-disabled")) await recordOn(await bootGuest("cgroup_disable=memory"), recordMemoryDisabled);
