import { readFileSync } from "node:fs";
import { fix } from "../contract";
import type { Process } from "../engine/process";
import { RunFailure } from "../engine/run-failure";
import { WORKING_FOLDER } from "../engine/sandbox";
import { deferred } from "../util/deferred";
import { packagePath } from "../util/package-path";
import { within } from "../util/timeout";
import type { Carrier, CarrierOptions, Exec } from "./carrier";
import { NODE_PRELOAD, RELAY_PORT } from "./environment";
import { FramedCarrier } from "./framed-carrier";
import { PipedCarrier } from "./piped-carrier";

/** Long enough for an emulated host under load. */
const GREETING_MS = 60_000;
const PING_MS = 5000;
const MAX_TEXT_BYTES = 4096;
const GREETING = /^=(frames|pipes|nothing)\n/m;

export interface RelayOptions extends CarrierOptions {
  /** The relay has broken its protocol, and has been cut off. */
  onBroken: () => void;
}

let command: string[] | undefined;

/** The arguments of shell/relay.sh. */
function relayCommand(): string[] {
  const source = (name: string): string => readFileSync(packagePath("shell", name), "utf8");
  const programs = ["relay.py", "relay.cjs", "proxy-preload.cjs"].map(source);
  return ["sh", "-c", source("relay.sh"), "sh", String(RELAY_PORT), WORKING_FOLDER, NODE_PRELOAD, ...programs];
}

function cannotStart(said: string): RunFailure {
  if (!GREETING.test(said)) {
    const lastLine = said.trim().split("\n").at(-1)?.slice(0, 200);
    const message = `The relay to the allowed hosts could not be started in the sandbox. ${lastLine}`.trim();
    return new RunFailure("relay-failed", message, fix("Leave it room: it takes up to 8 PIDs and 16 MiB of memory."));
  }
  return new RunFailure(
    "no-relay",
    "The image has no python3, node or BusyBox nc, so nothing in it can relay to the allowed hosts.",
    fix('Use an image that has one of them, or set limits.network to {"mode": "none"}.'),
  );
}

/**
 * The process in a sandbox that listens on its loopback, and passes each connection to the server. It has the program's
 * rights and limits, and decides nothing.
 */
export class Relay {
  private carrier: Carrier | null = null;
  private isClosed = false;
  private said = "";
  private readonly greeted = deferred();

  private constructor(
    private readonly process: Process,
    private readonly exec: Exec,
    private readonly options: RelayOptions,
  ) {
    process.stdin.on("error", () => this.close());
    void process.closed.then(() => this.close());
    process.read((stream, bytes) => {
      // One chunk for each turn of the event loop, so that bytes which are costly to parse hold up nobody else.
      process.setPaused(true);
      setImmediate(() => process.setPaused(false));
      try {
        if (!this.isClosed) this.read(stream, bytes);
      } catch {
        this.close();
        if (this.carrier) options.onBroken();
      }
    });
  }

  /** Resolves once it is listening. */
  static async start(exec: Exec, options: RelayOptions): Promise<Relay> {
    const relay = new Relay(await exec((command ??= relayCommand())), exec, options);
    await within(GREETING_MS, relay.greeted.promise);
    if (relay.carrier) return relay;
    relay.close();
    throw cannotStart(relay.said);
  }

  /** An earlier step of a REPL may have killed or stopped it. */
  async answers(): Promise<boolean> {
    if (this.isClosed || !this.carrier) return false;
    const answer = Promise.race([this.carrier.ping().then(() => true), this.process.closed.then(() => false)]);
    return (await within(PING_MS, answer)) ?? false;
  }

  /** The relay exits when its input ends. */
  close(): void {
    this.isClosed = true;
    this.process.close();
    this.carrier?.close();
    this.greeted.resolve();
  }

  private read(stream: "stdout" | "stderr", bytes: Buffer): void {
    if (this.carrier && stream === "stdout") return this.carrier.read(bytes);
    this.said += bytes.toString("latin1");
    const greeting = this.carrier ? null : GREETING.exec(this.said);
    if (greeting && greeting[1] !== "nothing") {
      const rest = Buffer.from(this.said.slice(greeting.index + greeting[0].length), "latin1");
      this.said = "";
      const { process, exec, options } = this;
      this.carrier =
        greeting[1] === "frames"
          ? new FramedCarrier(process.stdin, options)
          : new PipedCarrier(process.stdin, exec, options);
      this.greeted.resolve();
      this.carrier.read(rest);
    }
    if (this.said.length > MAX_TEXT_BYTES) throw new RangeError("The relay talks nonsense.");
  }
}
