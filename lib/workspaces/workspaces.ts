import PQueue from "p-queue";
import { LimitproofError, type Workspace } from "../contract";
import type { Policy } from "../policy/policy";
import type { RulesInForce } from "../retention/rules-in-force";
import type { WorkspaceHold } from "../runner/workspace-turn";
import type { DiskReserve } from "../store/disk-reserve";
import type { FolderEntries } from "../store/folder-entry";
import type { Span } from "../store/pruner";
import type { Recorder } from "../store/recorder";
import type { Recording } from "../store/recording";
import type { WorkspaceStore } from "../store/workspace-store";
import { keyText, type WorkspaceKey } from "../store/workspace-writes";
import type { Logger } from "../util/logger";
import { QueuesByKey } from "../util/take-turn";
import { OpenWorkspace } from "./open-workspace";
import { stepTurn } from "./step-turn";

const SWEEP_MS = 60_000;
/** The lists of this many workspaces stay in memory, since a step or an upload is usually followed by another. */
const REMEMBERED = 8;

export const NO_WORKSPACE = "There is no such workspace; it may have expired";

export interface WorkspacesDeps {
  store: WorkspaceStore;
  recorder: Recorder;
  reserve: DiskReserve;
  quota: Policy["workspaces"];
  rulesInForce: RulesInForce;
  log: Logger;
}

/** Keeps each caller's files between its executions. They live in the database, and never at a path on the host. */
export class Workspaces {
  private readonly turns = new QueuesByKey();
  /** One at a time, so that no two steps take the last of a token's room. */
  private readonly saves = new PQueue({ concurrency: 1 });
  private readonly sweeps = new PQueue({ concurrency: 1 });
  private readonly remembered = new Map<string, FolderEntries>();
  private timer: NodeJS.Timeout | undefined;

  constructor(private readonly deps: WorkspacesDeps) {}

  /** Starts deleting the expired. */
  start(): void {
    const { quota, log } = this.deps;
    const sweep = (): void => void this.sweep().catch((err: unknown) => log.error({ err }, "cannot expire workspaces"));
    this.timer = setInterval(sweep, Math.min(SWEEP_MS, quota.idleMs));
    this.sweeps.add(() => this.removeOrphans()).catch((err: unknown) => log.error({ err }, "cannot tidy workspaces"));
  }

  async close(): Promise<void> {
    clearInterval(this.timer);
    await this.sweeps.onIdle();
  }

  async hold(step: Recording, name: string, signal: AbortSignal): Promise<WorkspaceHold> {
    const key = { caller: step.execution.caller ?? "", name };
    const { recorder, reserve } = this.deps;
    // A step has been accepted, so its writes may use the disk's reserve.
    const open: WorkspaceHold["open"] = async (sent) =>
      stepTurn(await this.open(key, (write) => reserve.spendOn(write)), step, sent, recorder);
    return { ...(await this.turns.take(keyText(key), signal)), open };
  }

  /** Runs `change` between the workspace's steps. */
  async between<T>(key: WorkspaceKey, signal: AbortSignal, change: (open: OpenWorkspace) => Promise<T>): Promise<T> {
    using _turn = await this.turns.take(keyText(key), signal);
    return await change(await this.open(key, (write) => write()));
  }

  /** The files as the last step left them. This does not wait for a step that is running. */
  async read(key: WorkspaceKey): Promise<Pick<OpenWorkspace, "entries" | "bytesOf">> {
    const { store } = this.deps;
    await this.storeEarlierSteps(key);
    if (!(await this.list(key.caller)).some(({ name }) => name === key.name)) {
      throw new LimitproofError("not-found", NO_WORKSPACE);
    }
    const remembered = this.turns.isBusy(keyText(key)) ? undefined : this.remembered.get(keyText(key));
    return { entries: remembered ?? (await store.entries(key)), bytesOf: (file) => store.chunks.read(key, file) };
  }

  /** With no caller, everyone's. */
  async list(caller?: string): Promise<Workspace[]> {
    const rows = await this.deps.store.list(caller, this.expired());
    const { workspaceIdleMs } = this.deps.rulesInForce.at(Date.now()).rules;
    return rows.map(({ createdAt, usedAt, ...row }) => ({
      ...row,
      createdAt: createdAt.toISOString(),
      usedAt: usedAt.toISOString(),
      expiresAt: new Date(usedAt.getTime() + workspaceIdleMs).toISOString(),
    }));
  }

  async remove(caller: string, name: string): Promise<void> {
    const key = { caller, name };
    if (this.turns.isBusy(keyText(key))) {
      throw new LimitproofError("conflict", "A step is using this workspace; wait for it to end, or kill it");
    }
    using _turn = await this.turns.take(keyText(key));
    await this.storeEarlierSteps(key);
    this.remembered.delete(keyText(key));
    if (!(await this.deps.store.remove(key))) throw new LimitproofError("not-found", NO_WORKSPACE);
  }

  /** Deletes the expired now. */
  sweep(): Promise<void> {
    const { store, rulesInForce } = this.deps;
    return this.sweeps.add(async () => {
      for (const key of await store.lastUsedIn(this.expired())) {
        if (this.turns.isBusy(keyText(key))) continue;
        using _turn = await this.turns.take(keyText(key));
        await this.storeEarlierSteps(key);
        this.remembered.delete(keyText(key));
        await store.expire(key, this.expired());
      }
      await store.forgetExpired(Date.now() - rulesInForce.at(Date.now()).rules.flaggedMaxAgeMs);
    });
  }

  /** A workspace that was last used in this span has expired, whether or not it has been deleted yet. */
  private expired(): Span {
    const now = Date.now();
    const { rules, heldUntil } = this.deps.rulesInForce.at(now);
    return { after: heldUntil, before: now - rules.workspaceIdleMs };
  }

  /** On a full disk, a step that has ended may still wait to be stored, and nothing may overtake its files. */
  private async storeEarlierSteps(key: WorkspaceKey): Promise<void> {
    const { recorder } = this.deps;
    const earlier = [...recorder.workspaceChanges].filter(([, change]) => keyText(change) === keyText(key));
    if (earlier.length > 0) await recorder.flush(earlier.map(([step]) => step));
  }

  private async removeOrphans(): Promise<void> {
    const { store } = this.deps;
    for (const key of await store.orphans()) {
      if (this.turns.isBusy(keyText(key))) continue;
      using _turn = await this.turns.take(keyText(key));
      await this.storeEarlierSteps(key);
      if (!(await store.touch(key))) await store.remove(key);
    }
  }

  /** Call only with the workspace's turn. */
  private async open(key: WorkspaceKey, through: <T>(write: () => Promise<T>) => Promise<T>): Promise<OpenWorkspace> {
    const { store, quota } = this.deps;
    await this.storeEarlierSteps(key);
    await through(() => store.expire(key, this.expired()));
    const exists = await through(() => store.touch(key));
    const status = exists ? "kept" : (await store.hasExpired(key)) ? "expired" : "new";
    const entries = exists ? (this.remembered.get(keyText(key)) ?? (await store.entries(key))) : new Map();
    const onChange = (next: FolderEntries): void => {
      this.remembered.delete(keyText(key));
      this.remembered.set(keyText(key), next);
      for (const oldest of [...this.remembered.keys()].slice(0, -REMEMBERED)) this.remembered.delete(oldest);
    };
    onChange(entries);
    const others = (): ReturnType<typeof this.othersOf> => this.othersOf(key);
    return new OpenWorkspace(key, status, entries, { store, quota, saves: this.saves, through, others, onChange });
  }

  private async othersOf(key: WorkspaceKey): Promise<Pick<Workspace, "fileCount" | "sizeBytes">[]> {
    // Taken before the list is read, so that a change that is stored meanwhile is in one of the two.
    const unstored = [...this.deps.recorder.workspaceChanges.values()].flatMap(({ caller, name, files }) =>
      files && caller === key.caller ? [{ name, ...files }] : [],
    );
    const others = new Map([...(await this.list(key.caller)), ...unstored].map((each) => [each.name, each]));
    others.delete(key.name);
    return [...others.values()];
  }
}
