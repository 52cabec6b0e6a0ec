import { randomBytes } from "node:crypto";
import { fix, messageOf, type LimitName } from "../contract";
import { EngineError } from "../engine/engine-error";
import { limitsRefusedBy } from "../limits/registry";
import type { Session } from "../monitor/session";
import { Verifier } from "../monitor/verifier";
import type { Logger } from "../util/logger";
import { within } from "../util/within";
import { quirksOf, rememberQuirks, SNAP_REFUSAL, suspectQuirk } from "./engine-quirks";
import { Holder } from "./holder";
import { ChannelClosed, HolderChannel } from "./holder-channel";
import { Launcher } from "./launcher";
import { HOSTS, type NetworkShortcut } from "./network-shortcut";
import { RunFailure } from "./run-failure";
import { SandboxSource } from "./sandbox-source";
import { HOSTS_PATH, programUser, sandboxSpec, type EngineFit, type SandboxPlan } from "./sandbox-spec";

/** Long enough for an emulated host under load. */
const GREETING_MS = 120_000;
const RETIRE_MS = 1000;

export interface SandboxDeps {
  session: Session;
  shortcut: NetworkShortcut;
  log: Logger;
}

/** A started container with no code in it yet. It is used once. */
export interface Sandbox {
  containerId: string;
  name: string;
  holder: Holder;
  launcher: Launcher;
  source: SandboxSource;
  /** Holds all the evidence but the kernel's, which is read at release. */
  verifier: Verifier;
  /** Resolves once the container is gone, or cannot be removed. */
  remove: () => Promise<void>;
  /** The same, but first lets the holder leave by itself, which saves the engine a kill. */
  retire: () => Promise<void>;
}

export async function makeSandbox(deps: SandboxDeps, plan: SandboxPlan): Promise<Sandbox> {
  const hostsFile = deps.shortcut.hostsFileFor(plan);
  try {
    return await withWhatIsAccepted(deps, plan, hostsFile);
  } catch (err) {
    if (hostsFile === null || !(err instanceof RunFailure)) throw err;
    // The shortcut was to blame only if the long way works.
    const sandbox = await withWhatIsAccepted(deps, plan, null);
    deps.log.info({ err, engine: deps.session.name }, "cannot mount a hosts file, so sandboxes will start more slowly");
    deps.shortcut.giveUp();
    return sandbox;
  }
}

/** A limit that the engine rejects is left out and noted, so that the other limits can still be judged. */
async function withWhatIsAccepted(deps: SandboxDeps, plan: SandboxPlan, hostsFile: string | null): Promise<Sandbox> {
  const { engine } = deps.session;
  const rejected = new Map<LimitName, string>();
  let quirks = quirksOf(engine);
  for (;;) {
    if (quirks.snap && plan.limits.noNewPrivileges !== null) rejected.set("noNewPrivileges", SNAP_REFUSAL);
    try {
      const sandbox = await attempt(deps, plan, { rejected, hostsFile, sysctl: !quirks.refusesSysctl });
      rememberQuirks(engine, quirks);
      return sandbox;
    } catch (error) {
      const refused = error instanceof EngineError && error.statusCode !== null;
      if (!refused && !(error instanceof RunFailure)) throw error;
      const blamed = refused ? limitsRefusedBy(error.message) : [];
      const names = blamed.filter((name) => plan.limits[name] !== null && !rejected.has(name));
      for (const name of names) rejected.set(name, error.message);
      if (names.length > 0) continue;
      const next = await suspectQuirk(engine, quirks, error.message);
      if (!next) throw refused ? explain(error) : error;
      quirks = next;
    }
  }
}

/** In the words of runc, crun and gVisor. An engine says much the same of a missing runtime or network helper. */
const NO_SHELL = /"sh": executable file not found|executable file `sh` not found|error finding executable "sh"/;

function explain(error: EngineError): RunFailure {
  return NO_SHELL.test(error.message)
    ? new RunFailure("image-unusable", "The image has no sh.", fix("Use an image that has sh, head and chmod."))
    : new RunFailure("engine-error", `The engine would not start the sandbox: ${error.message}`);
}

/** SELinux can allow the mount and forbid the read, and the path may name another file on the engine's side. */
async function checkHosts(holder: Holder): Promise<void> {
  if ((await holder.show([HOSTS_PATH])).get(HOSTS_PATH) === HOSTS) return;
  throw new RunFailure("sandbox-failed", "The sandbox cannot read its hosts file.");
}

/** With a capability, a program could take the holder's gid. As root on a writable root, it could replace its shell. */
function isHolderSafe({ limits }: SandboxPlan): boolean {
  return limits.capabilities?.length === 0 && (limits.user !== null || limits.readOnlyRoot !== null);
}

async function attempt(deps: SandboxDeps, plan: SandboxPlan, fit: EngineFit): Promise<Sandbox> {
  const { rejected, hostsFile } = fit;
  const { session, log } = deps;
  const { engine } = session;
  const name = `limitproof-${randomBytes(6).toString("hex")}`;
  const { id: containerId, warnings } = await engine.create(name, sandboxSpec(session, plan, fit));

  const opened: { close: () => void }[] = [];
  let removed: Promise<void> | undefined;
  const remove = (): Promise<void> =>
    (removed ??= (session.signal.aborted ? Promise.resolve() : engine.remove(containerId))
      .catch((err: unknown) => {
        if (!session.signal.aborted) log.warn({ err, containerId }, "cannot remove a sandbox");
      })
      .finally(() => opened.forEach((part) => part.close())));

  const start = async (): Promise<Sandbox> => {
    const holder = new Holder(new HolderChannel(await engine.attach(containerId)));
    opened.push(holder.channel);
    await engine.start(containerId);
    const [launcher, record] = await Promise.all([
      Launcher.start(engine, containerId, programUser(plan)),
      engine.inspect(containerId),
      holder.greet().then(() => (hostsFile === null ? undefined : checkHosts(holder))),
    ]);
    opened.push({ close: () => launcher.exec.stream.destroy() });
    if (!record) throw new ChannelClosed();

    const pids = { host: await launcher.hostPid(), inside: launcher.pid };
    const source = new SandboxSource({
      session,
      record,
      holder,
      pids,
      holderIsSafe: isHolderSafe(plan),
    });
    opened.push(source);
    const verifier = new Verifier(session, { by: "request", limits: plan.limits });
    const dropped = warnings.flatMap((warning) => limitsRefusedBy(warning).map((limit) => [limit, warning] as const));
    verifier.setRecord(record);
    verifier.setRefusals(new Map([...dropped, ...rejected]));
    const retire = async (): Promise<void> => {
      if (!removed) holder.quit();
      await within(RETIRE_MS, holder.channel.closed);
      await remove();
    };
    return { containerId, name, holder, launcher, source, verifier, remove, retire };
  };

  try {
    const sandbox = await within(GREETING_MS, start());
    if (!sandbox) throw new RunFailure("image-unusable", "The image's sh did not answer.");
    return sandbox;
  } catch (error) {
    await remove();
    if (!(error instanceof ChannelClosed)) throw error;
    throw new RunFailure("sandbox-failed", `The sandbox ended as it started. ${messageOf(error)}`.trim());
  }
}
