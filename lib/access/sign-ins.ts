import { createHmac, randomBytes } from "node:crypto";
import type { Caller } from "../contract";
import type { SignInStore, StoredSignIn } from "../store/sign-in-store";
import { sha256 } from "../util/sha256";
import type { Access } from "./access";

export const SIGN_IN_MS = 30 * 24 * 60 * 60_000;
const MOST_PER_TOKEN = 100;

/** What a browser keeps. It sends the cookie to every port of the host name, and the key to this origin alone. */
export interface SignInSecrets {
  cookie: string;
  key: string;
  /** Stands in for the key in the address of a download, which can carry no header. It is good for nothing else. */
  fileKey: string;
}

/** The browsers that are signed in. A sign-in ends at sign-out, after 30 days, or when its token is revoked or replaced. */
export class SignIns {
  private constructor(
    private readonly byDigest: Map<string, StoredSignIn>,
    private readonly access: Access,
    private readonly store: SignInStore,
    private readonly instanceId: string,
  ) {}

  static async load(access: Access, store: SignInStore, instanceId: string): Promise<SignIns> {
    return new SignIns(new Map((await store.load()).map((each) => [each.digest, each])), access, store, instanceId);
  }

  /** Whose cookie this is. That opens pages, which hold no data; everything else also needs a key. */
  find(cookie: string): { caller: Caller; fileKey: string } | null {
    const signIn = this.byDigest.get(sha256(cookie));
    if (!signIn || signIn.expiresAt.getTime() < Date.now()) return null;
    const tokenDigest = this.access.digestOf(signIn.caller);
    if (sha256(cookie + tokenDigest) !== signIn.binding) return null;
    const caller = this.access.holderOf(tokenDigest);
    return caller && { caller, fileKey: signIn.keyDigest };
  }

  /** A browser that signs in again with the same token keeps its secrets, so its other tabs are not disturbed. */
  async start(token: string, { name }: Caller, earlier: string): Promise<SignInSecrets> {
    if (this.find(earlier)?.caller.name === name) return this.secretsOf(earlier, token);
    const secrets = this.secretsOf(randomBytes(24).toString("hex"), token);
    const signIn = {
      digest: sha256(secrets.cookie),
      keyDigest: secrets.fileKey,
      caller: name,
      binding: sha256(secrets.cookie + sha256(token)),
      expiresAt: new Date(Date.now() + SIGN_IN_MS),
    };
    const all = [...this.byDigest.set(signIn.digest, signIn).values()];
    const over = [
      ...all.filter(({ expiresAt }) => expiresAt.getTime() < Date.now()),
      ...all.filter(({ caller }) => caller === name).slice(0, -MOST_PER_TOKEN),
    ];
    // On a full disk the sign-in lasts until the next restart, so that the operator can still see what is wrong.
    await Promise.allSettled([
      this.remove([sha256(earlier), ...over.map(({ digest }) => digest)]),
      this.store.add(signIn),
    ]);
    return secrets;
  }

  /** Takes effect even when it cannot be stored, though the caller then hears of that. */
  end(cookie: string): Promise<void> {
    return this.remove([sha256(cookie)]);
  }

  private remove(digests: string[]): Promise<void> {
    return this.store.remove(digests.filter((digest) => this.byDigest.delete(digest)));
  }

  /** The instance's id goes into the key, so that whoever has the cookie cannot use it to try guesses at the token. */
  private secretsOf(cookie: string, token: string): SignInSecrets {
    const key = createHmac("sha256", token).update(this.instanceId).update(cookie).digest("hex");
    return { cookie, key, fileKey: sha256(key) };
  }
}
