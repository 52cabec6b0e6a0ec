import { timingSafeEqual } from "node:crypto";
import { LimitproofError, type Caller } from "../contract";
import { sha256 } from "../util/sha256";

export const ADMIN: Caller = { name: "admin", scope: "admin" };

const digest = (token: string): Buffer => Buffer.from(sha256(token));

/** Says who a token belongs to. */
export class Access {
  private readonly adminDigest: Buffer;

  constructor(adminToken: string) {
    if (!/^[\x21-\x7e]+$/.test(adminToken)) {
      throw new LimitproofError(
        "invalid-request",
        "LIMITPROOF_TOKEN: must be printable ASCII with no spaces; try the output of: openssl rand -hex 24",
      );
    }
    this.adminDigest = digest(adminToken);
  }

  authenticate(token: string): Caller | null {
    return timingSafeEqual(digest(token), this.adminDigest) ? ADMIN : null;
  }
}
