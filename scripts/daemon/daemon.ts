import { spawn } from "node:child_process";
import { closeSync, mkdirSync, openSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { get } from "node:http";
import { join } from "node:path";
import { sha256 } from "../../lib/util/sha256";
import { output } from "../setup/commands";
import { until } from "../setup/until";
import { launchCommand, type DaemonOptions } from "./launch-command";
import { commandLineOf, killLeftovers, signal } from "./processes";

/** A Docker daemon of our own, which shares nothing with the system's. Needs root. Its state is all on disk. */
export class Daemon {
  readonly url: string;
  readonly dataRoot: string;
  private readonly socket: string;
  private readonly execRoot: string;
  private readonly pidFile: string;
  private readonly cgroup: string;

  /** Sockets go in `runFolder`, which must be short: a socket's path holds about 100 bytes. */
  constructor(
    readonly folder: string,
    private readonly runFolder = folder,
  ) {
    this.dataRoot = join(folder, "data");
    this.socket = join(runFolder, "docker.sock");
    this.execRoot = join(runFolder, "x");
    this.pidFile = join(runFolder, "pid");
    this.url = `unix://${this.socket}`;
    this.cgroup = `limitproof-${sha256(folder).slice(0, 12)}`;
  }

  /** Null unless the daemon is running. */
  get pid(): number | null {
    try {
      const pid = Number(readFileSync(this.pidFile, "utf8"));
      return commandLineOf(pid).includes(this.execRoot) ? pid : null;
    } catch {
      return null;
    }
  }

  async start(options: DaemonOptions = {}): Promise<void> {
    if (this.pid) return;
    for (const path of [this.folder, this.runFolder]) mkdirSync(path, { recursive: true, mode: 0o700 });
    // After a crash these name dead processes, which dockerd takes for live ones until they are reaped.
    for (const path of [this.pidFile, join(this.execRoot, "containerd/containerd.pid")]) rmSync(path, { force: true });
    // Without a file of its own it would read the system daemon's.
    const config = join(this.runFolder, "daemon.json");
    writeFileSync(config, "{}");
    const flags = ["--config-file", config, "--host", this.url, "--pidfile", this.pidFile];
    flags.push("--data-root", this.dataRoot, "--exec-root", this.execRoot);

    const logFile = join(this.folder, "log");
    const log = openSync(logFile, "w");
    const args = launchCommand(this.runFolder, this.cgroup, flags, options);
    const child = spawn("unshare", args, { detached: true, stdio: ["ignore", log, log], cwd: this.folder });
    closeSync(log);
    child.unref();
    // The log is read only during the wait, since a later exit may be heard of after the folder has been removed.
    let failure: (() => string) | undefined;
    const lastLines = (): string => readFileSync(logFile, "utf8").trim().split("\n").slice(-5).join("\n");
    child.once("error", (error) => (failure = () => error.message));
    child.once("exit", () => (failure = lastLines));
    await until(`the Docker daemon to start (see ${logFile})`, () => {
      if (failure) throw new Error(`The Docker daemon did not start:\n${failure()}`);
      return this.answers();
    });
  }

  /** Stops the daemon and its containers, and keeps their data. */
  async stop(): Promise<void> {
    const pid = this.pid;
    if (!pid) return;
    signal(pid, "SIGTERM");
    signal(pid, "SIGCONT");
    await until("the Docker daemon to stop", () => commandLineOf(pid) === "");
  }

  /** Ends at once all that the daemon started, even if it has hung or died, and removes its cgroups. */
  async kill(): Promise<void> {
    const pid = this.pid;
    if (pid) signal(pid, "SIGKILL");
    await killLeftovers(this.execRoot);
    const ours = ["(", "-name", this.cgroup, "-o", "-path", `*/${this.cgroup}/*`, ")"];
    // find also fails when someone else's cgroup vanishes under it.
    await output("find", ["/sys/fs/cgroup", "-depth", "-type", "d", ...ours, "-delete"]).catch(() => {});
  }

  private answers(): Promise<boolean> {
    return new Promise((resolve) => {
      const request = get({ socketPath: this.socket, path: "/_ping", agent: false, timeout: 5000 }, (response) =>
        resolve(response.resume().statusCode === 200),
      );
      request.on("timeout", () => request.destroy()).on("error", () => resolve(false));
    });
  }
}
