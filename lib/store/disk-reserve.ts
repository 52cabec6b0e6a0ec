import { randomBytes } from "node:crypto";
import { appendFileSync, rmSync, statfsSync, statSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { MIB } from "../contract";
import type { Logger } from "../util/logger";
import { PRIVATE_MODE } from "./private-files";
import { isStorageFailure } from "./storage-error";

const RESERVE = { bytes: 64 * MIB, mostOfDisk: 1 / 8 };
/** The disk counts as full below the first, and until it has the second, so that the state does not flap. */
const FREE_BYTES = { low: MIB, recovered: 2 * MIB };
const CHECK_MS = 1000;

/**
 * Keeps room on the data folder's disk, as a file, and gives it up only for writes that have been promised: the result
 * of accepted work, or a revocation. A threshold on free space would not do, since any program can take that space.
 */
export class DiskReserve {
  private readonly file: string;
  private full = false;
  private timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly folder: string,
    private readonly log: Logger,
  ) {
    this.file = join(folder, "reserve");
  }

  /** Only a server keeps a reserve. Until this is called, the disk never counts as full. */
  start(): void {
    this.timer = setInterval(() => this.isFull(), CHECK_MS).unref();
    this.isFull();
  }

  /** Looks at the disk now, and first makes the reserve whole again if there is room for that. */
  isFull(): boolean {
    if (!this.timer) return false;
    const full = !this.refill();
    if (full && !this.full) this.log.error("the data folder's disk is full; new executions are refused");
    if (!full && this.full) this.log.info("the data folder's disk has room again");
    return (this.full = full);
  }

  /** Runs a write, and tries it again with more of the reserve given up for as long as the disk refuses it. */
  async spendOn<T>(write: () => Promise<T>): Promise<T> {
    for (let step = MIB; ; step *= 2) {
      try {
        return await write();
      } catch (error) {
        const held = isStorageFailure(error) ? this.heldBytes() : 0;
        if (held === 0) throw error;
        truncateSync(this.file, Math.max(0, held - step));
      }
    }
  }

  /** A stopped server has promised nothing, so it gives the room back. */
  close(): void {
    clearInterval(this.timer);
    this.timer = undefined;
    rmSync(this.file, { force: true });
  }

  private heldBytes(): number {
    return statSync(this.file, { throwIfNoEntry: false })?.size ?? 0;
  }

  /** False when the disk has no room for the whole reserve and a little more. */
  private refill(): boolean {
    try {
      const { blocks, bavail, bfree, bsize } = statfsSync(this.folder);
      const held = this.heldBytes();
      const missing = Math.max(0, Math.min(RESERVE.bytes, blocks * bsize * RESERVE.mostOfDisk) - held);
      const free = (process.getuid?.() === 0 ? bfree : bavail) * bsize;
      // Some network file systems report no size at all.
      if (blocks > 0 && free < missing + FREE_BYTES[this.full ? "recovered" : "low"]) return false;
      if (missing > 0) this.grow(held, missing);
      return true;
    } catch (err) {
      this.log.debug({ err }, "cannot keep the disk's reserve");
      return false;
    }
  }

  private grow(held: number, missing: number): void {
    // Random, because a file system that compresses would keep no room for zeros.
    const block = randomBytes(MIB);
    try {
      for (let added = 0; added < missing; added += MIB) appendFileSync(this.file, block, { mode: PRIVATE_MODE });
    } catch (error) {
      truncateSync(this.file, held);
      throw error;
    }
  }
}
