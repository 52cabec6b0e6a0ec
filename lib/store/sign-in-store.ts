import type { Database } from "./database";
import type { DiskReserve } from "./disk-reserve";

export interface StoredSignIn {
  digest: string;
  keyDigest: string;
  caller: string;
  binding: string;
  expiresAt: Date;
}

/** It may spend the reserve, since an admin must be able to sign in to see that the disk is full. */
export class SignInStore {
  constructor(
    private readonly db: Database,
    private readonly reserve: DiskReserve,
  ) {}

  /** Oldest first. */
  load(): Promise<StoredSignIn[]> {
    return this.db.signIn.findMany({ orderBy: { expiresAt: "asc" } });
  }

  async add(signIn: StoredSignIn): Promise<void> {
    await this.reserve.spendOn(() => this.db.signIn.create({ data: signIn }));
  }

  async remove(digests: string[]): Promise<void> {
    if (digests.length === 0) return;
    await this.reserve.spendOn(() => this.db.signIn.deleteMany({ where: { digest: { in: digests } } }));
  }
}
