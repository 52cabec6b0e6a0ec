import PQueue from "p-queue";
import { randomBytes } from "node:crypto";
import { ADMIN_NAME, LimitproofError, type Caller, type IssuedToken, type Token, type TokenRequest } from "../contract";
import type { StoredToken, TokenStore } from "../store/token-store";
import { sha256 } from "../util/sha256";
import { readKept, writeKept } from "./kept-secret";

export const ADMIN: Caller = { name: ADMIN_NAME, scope: "admin" };

/** What history and the policy call the token of `limitproof mcp`. */
const MCP_TOKEN = "limitproof-mcp";

const NOTE_USE_MS = 60_000;

/** The prefix lets a secret scanner, or a person, tell what it is. */
const newSecret = (): string => `limitproof_${randomBytes(24).toString("hex")}`;
const view = ({ digest, ...token }: StoredToken): Token => token;

/**
 * Says who a secret belongs to, from memory. Secrets are looked up by their hash, so timing tells nothing of them, and
 * they are random, so a slow hash would add nothing.
 */
export class Access {
  private readonly byName = new Map<string, StoredToken>();
  private readonly byDigest = new Map<string, StoredToken>();
  private readonly changes = new PQueue({ concurrency: 1 });

  private constructor(
    private readonly adminDigest: string,
    private readonly store: TokenStore,
  ) {}

  static async load(adminToken: string, store: TokenStore): Promise<Access> {
    if (!/^[\x21-\x7e]+$/.test(adminToken)) {
      throw new LimitproofError(
        "invalid-request",
        "LIMITPROOF_TOKEN: must be printable ASCII with no spaces; try the output of: openssl rand -hex 24",
      );
    }
    const access = new Access(sha256(adminToken), store);
    for (const token of await store.load()) access.remember(token);
    return access;
  }

  authenticate(secret: string): Caller | null {
    return this.holderOf(sha256(secret));
  }

  /** The hash of the secret that a caller of this name has now. */
  digestOf(name: string): string {
    return this.byName.get(name)?.digest ?? this.adminDigest;
  }

  holderOf(digest: string): Caller | null {
    // A named token comes first, so that one left in the server's own environment is not promoted.
    const token = this.byDigest.get(digest);
    if (!token) return digest === this.adminDigest ? ADMIN : null;
    if (token.revokedAt !== null) return null;
    this.noteUse(token);
    return { name: token.name, scope: token.scope };
  }

  list(): Token[] {
    return [...this.byName.values()].map(view);
  }

  create(request: TokenRequest, by: string): Promise<IssuedToken> {
    return this.changes.add(() => this.issueNew(request, by));
  }

  /** Every `limitproof mcp` gets the same secret, so it is kept in the data folder. It is made when first asked for. */
  mcpToken(dataDir: string, by: string): Promise<IssuedToken> {
    return this.changes.add(async () => {
      const token = this.byName.get(MCP_TOKEN);
      if (token && (token.revokedAt !== null || token.scope !== "run")) {
        throw new LimitproofError(
          "conflict",
          `${MCP_TOKEN} is revoked, or has another scope than run. Set LIMITPROOF_TOKEN to the output of: limitproof token create NAME --scope run`,
        );
      }
      const secret = readKept(dataDir, "mcp-token") ?? "";
      if (token?.digest === sha256(secret)) return { ...view(token), secret };
      const issued = await (token ? this.issue(view(token)) : this.issueNew({ name: MCP_TOKEN, scope: "run" }, by));
      writeKept(dataDir, "mcp-token", issued.secret);
      return issued;
    });
  }

  /** A new secret for the same holder, who keeps its executions and workspaces. The old secret stops working. */
  rotate(name: string): Promise<IssuedToken> {
    return this.changes.add(() => {
      const token = this.named(name);
      if (token.revokedAt === null) return this.issue(view(token));
      throw new LimitproofError("conflict", `${name} is revoked for good; create a token with another name`);
    });
  }

  /** Takes effect even when it cannot be stored, though the caller then hears of that and can ask again. */
  revoke(name: string, by: string): Promise<Token> {
    return this.changes.add(async () => {
      const token = this.named(name);
      token.revokedAt ??= new Date().toISOString();
      token.revokedBy ??= by;
      await this.store.save(token);
      return view(token);
    });
  }

  async close(): Promise<void> {
    await this.changes.onIdle();
  }

  private named(name: string): StoredToken {
    const token = this.byName.get(name);
    if (token) return token;
    if (name !== ADMIN.name) throw new LimitproofError("not-found", "There is no token of that name");
    throw new LimitproofError(
      "conflict",
      "admin is the server's own token. To replace it, change LIMITPROOF_TOKEN or delete admin-token from the data folder, and restart",
    );
  }

  /** Work belongs to a name, so a name is given out once. */
  private async checkFree(name: string): Promise<void> {
    const alike = (other: string): boolean => other.toLowerCase() === name.toLowerCase();
    const taken = (why: string): LimitproofError =>
      new LimitproofError("conflict", `name: ${why}; choose another name`);
    const earlier = this.list().find((token) => alike(token.name));
    if (earlier?.revokedAt) throw taken(`${earlier.name} was revoked, and its executions and workspaces stay its own`);
    if (earlier) throw taken(`there is already a token ${earlier.name}`);
    if (alike(ADMIN.name) || (await this.store.hasRun(name))) throw taken(`the server itself goes by ${name}`);
  }

  private async issueNew({ name, scope }: TokenRequest, by: string): Promise<IssuedToken> {
    await this.checkFree(name);
    const unused = { lastUsedAt: null, revokedAt: null, revokedBy: null };
    return this.issue({ name, scope, createdAt: new Date().toISOString(), createdBy: by, ...unused });
  }

  private async issue(token: Token): Promise<IssuedToken> {
    const secret = newSecret();
    const stored = { ...token, digest: sha256(secret) };
    await this.store.save(stored);
    this.remember(stored);
    return { ...token, secret };
  }

  private remember(token: StoredToken): void {
    this.byDigest.delete(this.byName.get(token.name)?.digest ?? "");
    this.byName.set(token.name, token);
    this.byDigest.set(token.digest, token);
  }

  private noteUse(token: StoredToken): void {
    if (token.lastUsedAt !== null && Date.now() - Date.parse(token.lastUsedAt) < NOTE_USE_MS) return;
    token.lastUsedAt = new Date().toISOString();
    // Looked up again in its turn, so that it never writes back a secret that was rotated meanwhile.
    this.changes.add(() => this.store.save(this.named(token.name))).catch(() => {});
  }
}
