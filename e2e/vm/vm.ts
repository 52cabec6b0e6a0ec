import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { rm } from "node:fs/promises";
import { createServer, type AddressInfo } from "node:net";
import { join } from "node:path";
import { messageOf } from "../../lib/contract";
import { output } from "../../scripts/setup/commands";
import { until } from "../../scripts/setup/until";

/** The guest's engines, and their sockets there. */
export const SOCKETS = {
  rootless: "/run/user/1000/docker.sock",
  system: "/run/docker.sock",
  podman: "/run/user/1000/podman/podman.sock",
};
export type GuestEngine = keyof typeof SOCKETS;

/** On a busy machine the guest's services take longer to start than systemd would wait. */
const PATIENCE = "systemd.default_timeout_start_sec=900 systemd.default_device_timeout_sec=900";

export interface Machine {
  /** Holds the kernel, its initrd and the ssh key. */
  folder: string;
  /** A qcow2 image, which the guest writes to. */
  disk: string;
  readOnlyDisk?: string;
  kernelArgs?: string;
}

export async function freePort(): Promise<number> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await new Promise((resolve) => server.close(resolve));
  return port;
}

/** A Debian guest under QEMU, with no way out to any network. One ssh connection carries everything. */
export class Vm {
  constructor(
    /** Holds the ssh settings, the console's log and the forwarded sockets. */
    readonly folder: string,
    private readonly stop: () => Promise<void> = async () => {},
  ) {}

  static async boot({ folder: image, disk, readOnlyDisk, kernelArgs = "" }: Machine): Promise<Vm> {
    // Not TMPDIR, which can be too long for a socket's path.
    const folder = mkdtempSync("/tmp/limitproof-vm-");
    const port = await freePort();
    const settings = `HostName 127.0.0.1, Port ${port}, User ops, IdentityFile ${image}/key, IdentitiesOnly yes,
      BatchMode yes, StrictHostKeyChecking accept-new, UserKnownHostsFile ${folder}/known_hosts, LogLevel ERROR,
      ConnectTimeout 30, ControlMaster auto, ControlPath ${folder}/ssh, ControlPersist yes, StreamLocalBindUnlink yes`;
    writeFileSync(join(folder, "ssh_config"), settings.split(/,\s+/).join("\n"));

    const flags = [
      ["-accel", "tcg,thread=multi", "-cpu", "qemu64,+ssse3,+sse4.1,+sse4.2,+popcnt", "-smp", "3", "-m", "3072"],
      ["-kernel", `${image}/vmlinuz`, "-initrd", `${image}/initrd`],
      ["-append", `root=/dev/vda rw console=ttyS0 quiet mitigations=off panic=-1 ${PATIENCE} ${kernelArgs}`],
      // A panic then ends QEMU, so that tests fail at once and do not wait for a dead guest.
      ["-no-reboot"],
      ["-drive", `file=${disk},if=virtio`],
      readOnlyDisk ? ["-drive", `file=${readOnlyDisk},format=raw,if=virtio,readonly=on`] : [],
      ["-nic", `user,model=virtio-net-pci,restrict=on,hostfwd=tcp:127.0.0.1:${port}-:22`],
      ["-device", "virtio-rng-pci", "-display", "none", "-serial", `file:${folder}/console.log`],
    ];
    // The guest dies with this process, however that ends.
    const qemu = spawn("setpriv", ["--pdeathsig", "KILL", "qemu-system-x86_64", ...flags.flat()], {
      stdio: ["ignore", "ignore", "inherit"],
    });
    const exited = once(qemu, "exit");
    const lastWords = (): string => readFileSync(join(folder, "console.log"), "utf8").slice(-4000);
    qemu.once("exit", () => {
      if (!qemu.killed) console.error(`The guest died. The console's last words:\n${lastWords()}`);
    });
    const vm = new Vm(folder, async () => {
      qemu.kill();
      await exited;
      await rm(folder, { recursive: true, force: true });
    });

    let lastFailure = "";
    const ready = async (): Promise<boolean> => {
      if (qemu.exitCode !== null) throw new Error("QEMU ended.");
      try {
        await vm.run("sudo systemctl start docker && systemctl --user start docker");
        return true;
      } catch (error) {
        lastFailure = messageOf(error);
        // A login that came too early has no user session, and every later command would share it.
        await output("ssh", [...vm.sshFlags, "-O", "exit", "guest"]).catch(() => {});
        return false;
      }
    };
    await until("the guest's engines", ready, 600_000, 2000).catch(async (error: Error) => {
      const log = lastWords();
      await vm.down();
      throw new Error(`${error.message} ${lastFailure}\nThe console's last words:\n${log}`);
    });
    return vm;
  }

  get sshFlags(): string[] {
    return ["-F", join(this.folder, "ssh_config")];
  }

  /** Runs a command in the shell of `ops`, who has sudo, and returns its trimmed stdout. */
  run(command: string): Promise<string> {
    return output("ssh", [...this.sshFlags, "-n", "guest", command]);
  }

  /** Runs this machine's Docker CLI, which starts far sooner than the guest's. `args` are words for a shell. */
  async docker(engine: GuestEngine, args: string): Promise<string> {
    return output("sh", ["-c", `docker -H ${await this.forwardEngine(engine)} ${args}`]);
  }

  /** Copies files below `from` into a folder of the guest. */
  async copy(from: string, paths: string[], to: string): Promise<void> {
    const script = 'ssh=$1 from=$2 to=$3; shift 3; tar -C "$from" -c "$@" | ssh -F "$ssh" guest "tar -C $to -xm"';
    await output("bash", ["-o", "pipefail", "-c", script, "copy", join(this.folder, "ssh_config"), from, to, ...paths]);
  }

  /** The engine as a remote one: its socket is here, and its processes and cgroups are not. */
  async forwardEngine(engine: GuestEngine): Promise<string> {
    const path = join(this.folder, `${engine}.sock`);
    if (!existsSync(path)) await this.forward(`${path}:${SOCKETS[engine]}`);
    return `unix://${path}`;
  }

  async forward(spec: string): Promise<void> {
    await output("ssh", [...this.sshFlags, "-O", "forward", "-L", spec, "guest"]);
  }

  down(): Promise<void> {
    return this.stop();
  }
}
