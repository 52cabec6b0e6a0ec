import { LimitproofError, messageOf, type Cause, type Workspace } from "../contract";
import type { Policy } from "../policy/policy";
import type { SandboxFile } from "../runner/sandbox-file";
import type { WorkspaceTurn } from "../runner/workspace-turn";
import { storageError } from "../store/storage-error";
import type { WorkspaceKey, WorkspaceStore } from "../store/workspace-store";
import type { Logger } from "../util/logger";
import { Serial } from "../util/serial";
import { Turns } from "../util/turns";
import { overQuota } from "./quota";

const SWEEP_MS = 60_000;

const turnOf = ({ caller, name }: WorkspaceKey): string => `${caller}/${name}`;

/** Keeps each caller's files between its executions. They live in the database, and never at a path on the host. */
export class Workspaces {
  private readonly turns = new Turns();
  /** In order, so that no two steps take the last of a token's room, and no sweep overtakes a use. */
  private readonly writes = new Serial();
  private timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly store: WorkspaceStore,
    private readonly rules: Policy["workspaces"],
    private readonly log: Logger,
  ) {}

  /** Starts deleting the expired. */
  start(): void {
    const sweep = (): Promise<void> =>
      this.writes.run(() => this.sweep()).catch((err: unknown) => this.log.error({ err }, "cannot expire workspaces"));
    this.timer = setInterval(() => void sweep(), Math.min(SWEEP_MS, this.rules.idleMs));
  }

  async close(): Promise<void> {
    clearInterval(this.timer);
    await this.writes.run(async () => {});
  }

  /** Resolves once the steps that asked before have ended. */
  async open(caller: string, name: string): Promise<WorkspaceTurn> {
    const key = { caller, name };
    const end = await this.turns.take(turnOf(key));
    try {
      const files = await this.writes.run(async () => {
        await this.store.remove(key, this.oldestLive());
        await this.store.touch(key);
        return this.store.files(key);
      });
      const close = (): void => {
        // Expiry counts from a step's end, even one that saved nothing. On a full disk, the earlier time stands.
        this.writes.run(() => this.store.touch(key)).then(end, end);
      };
      return { files, save: (next) => this.writes.run(() => this.save(key, files, next)), close };
    } catch (error) {
      end();
      throw error;
    }
  }

  /** With no caller, everyone's. */
  async list(caller?: string): Promise<Workspace[]> {
    const rows = await this.store.list(caller, this.oldestLive());
    return rows.map(({ createdAt, usedAt, ...row }) => ({
      ...row,
      createdAt: createdAt.toISOString(),
      usedAt: usedAt.toISOString(),
      expiresAt: new Date(usedAt.getTime() + this.rules.idleMs).toISOString(),
    }));
  }

  async remove(caller: string, name: string): Promise<void> {
    const key = { caller, name };
    // A step that has just answered ends its turn with a write.
    await this.writes.run(async () => {});
    if (this.turns.isTaken(turnOf(key))) {
      throw new LimitproofError("conflict", "A step is using this workspace; wait for it to end, or kill it");
    }
    const end = await this.turns.take(turnOf(key));
    if (!(await this.store.remove(key).finally(end))) {
      throw new LimitproofError("not-found", "There is no such workspace; it may have expired");
    }
  }

  private oldestLive(): Date {
    return new Date(Date.now() - this.rules.idleMs);
  }

  private async save(key: WorkspaceKey, before: SandboxFile[], after: SandboxFile[]): Promise<Cause | null> {
    try {
      const size = { fileCount: after.length, sizeBytes: after.reduce((sum, { content }) => sum + content.length, 0) };
      const others = (await this.list(key.caller)).filter(({ name }) => name !== key.name);
      const refusal = overQuota(size, others, this.rules);
      if (!refusal) await this.store.replace(key, before, after);
      return refusal;
    } catch (error) {
      this.log.error({ err: error, ...key }, "cannot save a workspace");
      const message = `The workspace keeps its earlier files. ${messageOf(storageError(error))}`;
      return { code: "workspace-unchanged", message };
    }
  }

  private async sweep(): Promise<void> {
    for (const key of await this.store.unusedSince(this.oldestLive())) {
      if (!this.turns.isTaken(turnOf(key))) await this.store.remove(key, this.oldestLive());
    }
  }
}
