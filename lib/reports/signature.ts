import { createPrivateKey, createPublicKey, randomBytes, sign, verify, type KeyObject } from "node:crypto";
import type { Signature } from "../contract";

/** What PKCS #8 puts before the 32 bytes of an Ed25519 key (RFC 8410). */
const PKCS8_PREFIX = "302e020100300506032b657004220420";

/** With sorted keys and no spaces, so that a signature outlasts a tool such as jq that only lays the JSON out again. */
function canonical(value: unknown): Buffer {
  const sorted = (_key: string, field: unknown): unknown =>
    typeof field === "object" && field !== null && !Array.isArray(field)
      ? Object.fromEntries(Object.entries(field).sort(([a], [b]) => (a < b ? -1 : 1)))
      : field;
  return Buffer.from(JSON.stringify(value, sorted));
}

/** An instance's Ed25519 key. Each record of an export is signed with its place in it, so that none can be taken out. */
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
      const value = sign(null, canonical({ ...record, signature: place }), this.privateKey).toString("base64url");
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
    return verify(null, canonical({ ...record, signature: place }), key, Buffer.from(value, "base64url"));
  } catch {
    // What is not a key has signed nothing.
    return false;
  }
}
