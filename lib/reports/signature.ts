import { createPrivateKey, createPublicKey, randomBytes, sign, verify, type KeyObject } from "node:crypto";
import type { Signature } from "../contract";
import { canonicalJson } from "../util/canonical-json";

/** What PKCS #8 puts before the 32 bytes of an Ed25519 key (RFC 8410). */
const PKCS8_PREFIX = "302e020100300506032b657004220420";

/**
 * An instance's Ed25519 key. Each record of an export is signed with its place in it, so that none can be taken out.
 * A signature is of canonical JSON, so that it outlasts a tool such as jq that only lays the record out again.
 */
export class ExportSigner {
  /** In base64url. It is short enough to be the key's name. */
  readonly publicKey: string;
  private readonly privateKey: KeyObject;

  constructor(seedHex: string) {
    this.privateKey = createPrivateKey({
      key: Buffer.from(PKCS8_PREFIX + seedHex, "hex"),
      format: "der",
      type: "pkcs8",
    });
    this.publicKey = createPublicKey(this.privateKey).export({ format: "jwk" }).x ?? "";
  }

  async *signAll<T extends object>(
    records: AsyncIterable<T> | Iterable<T>,
  ): AsyncGenerator<T & { signature: Signature }> {
    const exportId = randomBytes(12).toString("hex");
    let index = 0;
    const signed = (record: T, last: boolean): T & { signature: Signature } => {
      const place = { key: this.publicKey, exportId, index: index++, last };
      const value = sign(null, canonicalJson({ ...record, signature: place }), this.privateKey).toString("base64url");
      return { ...record, signature: { ...place, value } };
    };
    let held: T | undefined;
    for await (const record of records) {
      if (held) yield signed(held, false);
      held = record;
    }
    if (held) yield signed(held, true);
  }
}

export function signatureHolds(record: object, { value, ...place }: Signature): boolean {
  try {
    const key = createPublicKey({ key: { kty: "OKP", crv: "Ed25519", x: place.key }, format: "jwk" });
    return verify(null, canonicalJson({ ...record, signature: place }), key, Buffer.from(value, "base64url"));
  } catch {
    // What is not a key has signed nothing.
    return false;
  }
}
