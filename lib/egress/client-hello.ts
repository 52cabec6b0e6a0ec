const RECORD_HEADER = 5;
const HANDSHAKE = 22;
/** Every kind of TLS record. A server may skip an alert, so a hello could hide behind one. */
const RECORD_TYPES = [20, 21, HANDSHAKE, 23, 24];
const CLIENT_HELLO = 1;
const SERVER_NAME = 0;
const VERSION_AND_RANDOM = 34;
const MAX_HELLO_BYTES = 32 * 1024;
const MAX_RECORDS = 16;

export type Hello =
  | { kind: "incomplete" | "not-tls" | "malformed" }
  /** A well-formed hello has one name at most. */
  | { kind: "hello"; names: string[] };

/** Splits off a field that has its length before it. It throws if the field runs past the end. */
function field(bytes: Buffer, lengthBytes: number): [content: Buffer, rest: Buffer] {
  const end = lengthBytes + bytes.readUIntBE(0, lengthBytes);
  if (end > bytes.length) throw new RangeError("The field is cut short.");
  return [bytes.subarray(lengthBytes, end), bytes.subarray(end)];
}

function namesIn(hello: Buffer): string[] {
  // The session, the cipher suites and the compression methods come before the extensions.
  const after = [1, 2, 1].reduce((rest, size) => field(rest, size)[1], hello.subarray(VERSION_AND_RANDOM));
  const names: string[] = [];
  for (let rest = after.length > 0 ? field(after, 2)[0] : after; rest.length > 0;) {
    const [content, next] = field(rest.subarray(2), 2);
    for (let list = rest.readUInt16BE(0) === SERVER_NAME ? field(content, 2)[0] : null; list?.length;) {
      const [name, others] = field(list.subarray(1), 2);
      names.push(name.toString("latin1"));
      list = others;
    }
    rest = next;
  }
  return names;
}

/** Reads the server names from the first bytes of a tunnel, however they are split into records. */
export function readClientHello(bytes: Buffer): Hello {
  if (bytes.length > 0 && !RECORD_TYPES.includes(bytes.readUInt8(0))) return { kind: "not-tls" };
  let message = Buffer.alloc(0);
  for (let at = 0, records = 0; at + RECORD_HEADER <= bytes.length; records++) {
    const end = at + RECORD_HEADER + bytes.readUInt16BE(at + 3);
    if (bytes[at] !== HANDSHAKE || end > MAX_HELLO_BYTES || records === MAX_RECORDS) return { kind: "malformed" };
    if (end > bytes.length) break;
    message = Buffer.concat([message, bytes.subarray(at + RECORD_HEADER, end)]);
    at = end;
    if (message.length < 4 || message.length < 4 + message.readUIntBE(1, 3)) continue;
    try {
      if (message[0] === CLIENT_HELLO) return { kind: "hello", names: namesIn(field(message.subarray(1), 3)[0]) };
    } catch {
      // It is malformed, as any other message would be.
    }
    return { kind: "malformed" };
  }
  return { kind: "incomplete" };
}
