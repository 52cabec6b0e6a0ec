import PQueue from "p-queue";
import { LimitproofError, type Cause, type Workspace } from "../contract";
import type { Policy } from "../policy/policy";
import type { RulesInForce } from "../retention/rules-in-force";
import type { SandboxFile } from "../runner/sandbox-file";
import type { WorkspaceHold, WorkspaceTurn } from "../runner/workspace-turn";
import type { DiskReserve } from "../store/disk-reserve";
import type { Span } from "../store/pruner";
import type { Recorder } from "../store/recorder";
import type { Recording } from "../store/recording";
import type { WorkspaceStore } from "../store/workspace-store";
import { changedFiles, type WorkspaceKey } from "../store/workspace-writes";
import type { Logger } from "../util/logger";
import { QueuesByKey } from "../util/take-turn";
import { overQuota } from "./quota";

const SWEEP_MS = 60_000;

const turnOf = ({ caller, name }: WorkspaceKey): string => `${caller}/${name}`;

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
  private timer: NodeJS.Timeout | undefined;

  constructor(private readonly deps: WorkspacesDeps) {}

  /** Starts deleting the expired. */
  start(): void {
    const { quota, log } = this.deps;
    const sweep = (): void => void this.sweep().catch((err: unknown) => log.error({ err }, "cannot expire workspaces"));
    this.timer = setInterval(sweep, Math.min(SWEEP_MS, quota.idleMs));
  }

  async close(): Promise<void> {
    clearInterval(this.timer);
    await this.sweeps.onIdle();
  }

  async hold(step: Recording, name: string, signal: AbortSignal): Promise<WorkspaceHold> {
    const key = { caller: step.execution.caller ?? "", name };
    return { ...(await this.turns.take(turnOf(key), signal)), read: () => this.read(step, key) };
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
    if (this.turns.isBusy(turnOf(key))) {
      throw new LimitproofError("conflict", "A step is using this workspace; wait for it to end, or kill it");
    }
    using _turn = await this.turns.take(turnOf(key));
    await this.storeEarlierSteps(key);
    if (!(await this.deps.store.remove(key))) {
      throw new LimitproofError("not-found", "There is no such workspace; it may have expired");
    }
  }

  /** Deletes the expired now. */
  sweep(): Promise<void> {
    const { store, rulesInForce } = this.deps;
    return this.sweeps.add(async () => {
      for (const key of await store.lastUsedIn(this.expired())) {
        if (this.turns.isBusy(turnOf(key))) continue;
        using _turn = await this.turns.take(turnOf(key));
        await this.storeEarlierSteps(key);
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
    const earlier = [...recorder.workspaceChanges].filter(([, change]) => turnOf(change) === turnOf(key));
    if (earlier.length > 0) await recorder.flush(earlier.map(([step]) => step));
  }

  private async read(step: Recording, key: WorkspaceKey): Promise<WorkspaceTurn> {
    const { store, recorder, reserve } = this.deps;
    await this.storeEarlierSteps(key);
    await reserve.spendOn(() => store.expire(key, this.expired()));
    const exists = await reserve.spendOn(() => store.touch(key));
    const workspaceStatus = exists ? "kept" : (await store.hasExpired(key)) ? "expired" : "new";
    step.noteFiles({ workspaceStatus });
    recorder.workspaceChanges.set(step, { ...key, files: null });
    const files = await store.files(key);
    return { files, save: (next) => this.saves.add(() => this.save(step, key, files, next)) };
  }

  private async save(
    step: Recording,
    key: WorkspaceKey,
    before: SandboxFile[],
    after: SandboxFile[],
  ): Promise<Cause | null> {
    const { recorder, quota } = this.deps;
    // Taken before the list is read, so that a change that is stored meanwhile is in one of the two.
    const unstored = [...recorder.workspaceChanges.values()].flatMap(({ caller, name, files }) =>
      files && caller === key.caller ? [{ name, ...files }] : [],
    );
    const others = new Map([...(await this.list(key.caller)), ...unstored].map((each) => [each.name, each]));
    others.delete(key.name);
    const files = changedFiles(before, after);
    const refusal = overQuota(files, [...others.values()], quota);
    if (!refusal) recorder.workspaceChanges.set(step, { ...key, files });
    return refusal;
  }
}
