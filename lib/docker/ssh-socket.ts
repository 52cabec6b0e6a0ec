import { spawn, type ChildProcessWithoutNullStreams } from "node:child_process";
import type { Socket } from "node:net";
import { Duplex } from "node:stream";
import { shellQuote } from "../contract";
import type { Address } from "./address";

export type SshAddress = Extract<Address, { kind: "ssh" }>;
type Done = (error?: Error | null) => void;

const STDERR_KEPT = 2000;

/** The arguments of `ssh` that reach the host, without a command. */
export function sshTarget({ host, port, user }: SshAddress): string[] {
  return [...(user ? ["-l", user] : []), ...(port ? ["-p", String(port)] : []), "--", host];
}

/**
 * A connection to an engine through the `ssh` program, as the Docker CLI makes it, so that the user's ssh config,
 * agent and known_hosts apply. It has the few socket methods that Node's HTTP agent calls.
 */
export class SshSocket extends Duplex {
  private readonly child: ChildProcessWithoutNullStreams;

  constructor(address: SshAddress) {
    super({ allowHalfOpen: false });
    const socket = address.socketPath ? ["--host", shellQuote(`unix://${address.socketPath}`)] : [];
    // Nobody is there to answer a prompt, and a dead link must end the streams that run over it.
    const options = ["-T", "-o", "BatchMode=yes", "-o", "ConnectTimeout=30", "-o", "ServerAliveInterval=15"];
    this.child = spawn("ssh", [...options, ...sshTarget(address), "docker", ...socket, "system", "dial-stdio"]);

    let stderr = "";
    this.child.stderr.on("data", (chunk: Buffer) => (stderr = (stderr + chunk.toString()).slice(-STDERR_KEPT)));
    this.child.stdin.on("error", () => {});
    this.child.stdout.on("data", (chunk: Buffer) => this.push(chunk) || this.child.stdout.pause());
    this.child.on("error", (error: NodeJS.ErrnoException) => {
      this.destroy(Object.assign(error, { code: error.code === "ENOENT" ? "NO_SSH" : error.code }));
    });
    this.child.on("close", (exitCode) => {
      if (exitCode === 0) this.push(null);
      else this.destroy(Object.assign(new Error(stderr.trim() || "ssh ended without a word"), { code: "SSH" }));
    });
  }

  override _read(): void {
    this.child.stdout.resume();
  }

  override _write(chunk: Buffer, _encoding: string, done: Done): void {
    // A broken pipe says nothing; the exit of ssh, which follows, says why.
    this.child.stdin.write(chunk, () => done());
  }

  override _final(done: Done): void {
    this.child.stdin.end();
    done();
  }

  override _destroy(error: Error | null, done: Done): void {
    this.child.kill();
    for (const pipe of this.child.stdio) pipe?.destroy();
    done(error);
  }

  ref(): void {
    for (const handle of this.handles()) handle.ref();
  }

  unref(): void {
    for (const handle of this.handles()) handle.unref();
  }

  setKeepAlive(): void {}

  setTimeout(): void {}

  private handles(): Pick<Socket, "ref" | "unref">[] {
    return [this.child, this.child.stdin, this.child.stdout, this.child.stderr] as unknown as Socket[];
  }
}
