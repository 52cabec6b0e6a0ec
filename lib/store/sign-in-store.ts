import type { Database } from "./database";

export interface StoredSignIn {
  digest: string;
  keyDigest: string;
  caller: string;
  binding: string;
  expiresAt: Date;
}

export class SignInStore {
  constructor(private readonly db: Database) {}

  /** Oldest first. */
  load(): Promise<StoredSignIn[]> {
    return this.db.signIn.findMany({ orderBy: { expiresAt: "asc" } });
  }

  async add(signIn: StoredSignIn): Promise<void> {
    await this.db.signIn.create({ data: signIn });
  }

  async remove(digests: string[]): Promise<void> {
    if (digests.length > 0) await this.db.signIn.deleteMany({ where: { digest: { in: digests } } });
  }
}
