import { messageOf } from "../contract";
import type { ContainerRecord } from "../engine/container";
import { RunFailure } from "../engine/run-failure";
import type { SandboxSpec, StartedSandbox } from "../engine/sandbox";
import type { EngineConnection } from "../monitor/engine-connection";
import { Verifier } from "../monitor/verifier";
import { within } from "../util/timeout";
import { chooseEvidenceSource, type EvidenceSource } from "./evidence-source";
import type { Staged } from "./folder/staging";
import { Holder } from "./holder";
import { ChannelClosed, HolderChannel } from "./holder-channel";
import { Launcher } from "./launcher";

/** Long enough for an emulated host under load. */
const GREETING_MS = 120_000;
const RETIRE_MS = 1000;

/** A started container with no code in it yet. It serves one program, or one REPL. */
export interface PreparedSandbox {
  record: ContainerRecord;
  holder: Holder;
  launcher: Launcher;
  source: EvidenceSource;
  exec: StartedSandbox["exec"];
  /** Holds all the evidence but the kernel's, which is read at release. */
  verifier: Verifier;
  /** The workspace that has been put in it. */
  staged?: Staged;
  /** Resolves once the container is gone, or cannot be removed. */
  remove: () => Promise<void>;
  /** The same, but first lets the holder leave by itself, which saves the engine a kill. */
  retire: () => Promise<void>;
}

export function prepareSandbox(connection: EngineConnection, spec: SandboxSpec): Promise<PreparedSandbox> {
  return connection.engine.startSandbox(spec, async (started) => {
    const sandbox = await within(GREETING_MS, greet(connection, spec, started)).catch((error: unknown) => {
      if (!(error instanceof ChannelClosed)) throw error;
      throw new RunFailure("sandbox-failed", `The sandbox ended as it started. ${messageOf(error)}`.trim());
    });
    if (!sandbox) throw new RunFailure("image-unusable", "The image's sh did not answer.");
    return sandbox;
  });
}

async function checkMounted(holder: Holder, mounted: StartedSandbox["mounted"]): Promise<void> {
  const shown = mounted.size > 0 ? await holder.show([...mounted.keys()]) : null;
  const [path] = [...mounted].find(([path, content]) => shown?.get(path) !== content) ?? [];
  if (path) throw new RunFailure("sandbox-failed", `The sandbox cannot read ${path}.`);
}

async function greet(
  connection: EngineConnection,
  { limits }: SandboxSpec,
  started: StartedSandbox,
): Promise<PreparedSandbox> {
  const holder = new Holder(new HolderChannel(started.shell));
  const [launcher, record] = await Promise.all([
    Launcher.start(started),
    started.record,
    holder.greet().then(() => checkMounted(holder, started.mounted)),
  ]);
  if (!record) throw new ChannelClosed();

  const source = chooseEvidenceSource({
    record,
    holder,
    launcherPid: { onHost: await launcher.process.hostPid(), inside: launcher.pid },
    cgroupVersion: connection.host(record.host).cgroupVersion,
    engine: connection.engine,
    holderIsIsolated: started.shellIsIsolated,
  });
  const verifier = new Verifier(connection, record.host, { by: "request", limits });
  verifier.set("record", record.evidence);
  verifier.setRefusals(started.refusals);

  let removing = false;
  const remove = (): Promise<void> => {
    removing = true;
    return started.remove().finally(() => source.close());
  };
  const retire = async (): Promise<void> => {
    if (!removing) holder.quit();
    await within(RETIRE_MS, holder.channel.closed);
    await remove();
  };
  return { record, holder, launcher, source, exec: (argv) => started.exec(argv), verifier, remove, retire };
}
