import { randomBytes } from "node:crypto";
import { fix, type Host, type LimitName } from "../contract";
import { EngineError } from "../engine/engine-error";
import type { Streams } from "../engine/process";
import { RunFailure } from "../engine/run-failure";
import type { SandboxSpec, StartedSandbox } from "../engine/sandbox";
import { limitsRefusedBy } from "../limits/docker/binding";
import type { Logger } from "../util/logger";
import type { Connection } from "./connect";
import { toRecord } from "./containers";
import { HOSTS, NetworkShortcut } from "./network-shortcut";
import { toProcess, toStreams } from "./process";
import { SNAP_REFUSAL, suspectQuirk, type Quirks } from "./quirks";
import { HOSTS_PATH, programUser, sandboxRequest, type EngineFit } from "./sandbox-request";

/** In the words of runc, crun and gVisor. An engine says much the same of a missing runtime or network helper. */
const NO_SHELL = /"sh": executable file not found|executable file `sh` not found|error finding executable "sh"/;

interface Attempt<T> {
  spec: SandboxSpec;
  host: Host;
  greet: (started: StartedSandbox) => Promise<T>;
}

export interface StarterDeps extends Connection {
  labels: Record<string, string>;
  dataDir: string;
  log: Logger;
  /** Aborts when the connection is closed, after which nothing can be removed through it. */
  closed: AbortSignal;
}

function explain(error: EngineError): RunFailure {
  return NO_SHELL.test(error.message)
    ? new RunFailure("image-unusable", "The image has no sh.", fix("Use an image that has sh, head and chmod."))
    : new RunFailure("engine-error", `The engine would not start the sandbox: ${error.message}`);
}

/** With a capability, a program could take the holder's gid. As root on a writable root, it could replace its shell. */
function isolatesShell({ limits }: SandboxSpec): boolean {
  return limits.capabilities?.length === 0 && (limits.user !== null || limits.readOnlyRoot !== null);
}

/** Starts sandboxes on one connection, and learns which settings that engine cannot take. */
export class SandboxStarter {
  private readonly shortcut: NetworkShortcut;
  private quirks: Quirks = { refusesSysctl: false, snap: false };

  constructor(private readonly deps: StarterDeps) {
    this.shortcut = new NetworkShortcut(deps.facts, deps.dataDir);
  }

  async start<T>(attempt: Attempt<T>): Promise<T> {
    const hostsFile = this.shortcut.hostsFileFor(attempt.spec, attempt.host);
    try {
      return await this.startWithoutRejected(attempt, hostsFile);
    } catch (err) {
      if (hostsFile === null || !(err instanceof RunFailure)) throw err;
      // The shortcut was to blame only if the long way works.
      const sandbox = await this.startWithoutRejected(attempt, null);
      this.deps.log.info({ err }, "cannot mount a hosts file, so sandboxes will start more slowly");
      this.shortcut.giveUp();
      return sandbox;
    }
  }

  /** A limit that the engine rejects is left out and noted, so that the other limits can still be judged. */
  private async startWithoutRejected<T>(attempt: Attempt<T>, hostsFile: string | null): Promise<T> {
    const { limits } = attempt.spec;
    const rejected = new Map<LimitName, string>();
    for (let { quirks } = this; ;) {
      if (quirks.snap && limits.noNewPrivileges !== null) rejected.set("noNewPrivileges", SNAP_REFUSAL);
      try {
        const sandbox = await this.startOnce(attempt, { rejected, hostsFile, sysctl: !quirks.refusesSysctl });
        this.quirks = quirks;
        return sandbox;
      } catch (error) {
        const refused = error instanceof EngineError && error.statusCode !== null;
        if (!refused && !(error instanceof RunFailure)) throw error;
        const blamed = refused ? limitsRefusedBy(error.message) : [];
        const names = blamed.filter((name) => limits[name] !== null && !rejected.has(name));
        for (const name of names) rejected.set(name, error.message);
        if (names.length > 0) continue;
        const next = await suspectQuirk(this.deps.api, quirks, error.message);
        if (!next) throw refused ? explain(error) : error;
        quirks = next;
      }
    }
  }

  private async startOnce<T>({ spec, host, greet }: Attempt<T>, fit: EngineFit): Promise<T> {
    const { api, log, closed } = this.deps;
    const name = `limitproof-${randomBytes(6).toString("hex")}`;
    const { id: containerId, warnings } = await api.create(name, sandboxRequest({ ...this.deps, host }, spec, fit));
    const dropped = warnings.flatMap((warning) => limitsRefusedBy(warning).map((limit) => [limit, warning] as const));

    const opened: Streams[] = [];
    const keep = <S extends Streams>(streams: S): S => (opened.push(streams), streams);
    let removed: Promise<void> | undefined;
    const remove = (): Promise<void> =>
      (removed ??= (closed.aborted ? Promise.resolve() : api.remove(containerId))
        .catch((err: unknown) => {
          if (!closed.aborted) log.warn({ err, containerId }, "cannot remove a sandbox");
        })
        .finally(() => opened.forEach((streams) => streams.close())));

    try {
      const shell = keep(toStreams(await api.attach(containerId)));
      await api.start(containerId);
      return await greet({
        containerId,
        shell,
        record: api.inspect(containerId).then((record) => record && toRecord(record, host.name)),
        exec: async (argv) => keep(toProcess(await api.exec(containerId, argv, programUser(spec)))),
        shellIsIsolated: isolatesShell(spec),
        refusals: new Map([...dropped, ...fit.rejected]),
        // SELinux can allow the mount and forbid the read, and the path may name another file on the engine's side.
        mounted: new Map(fit.hostsFile === null ? [] : [[HOSTS_PATH, HOSTS]]),
        remove,
      });
    } catch (error) {
      await remove();
      throw error;
    }
  }
}
