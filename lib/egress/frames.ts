/** What passes between a relay and the server. shell/relay.py and shell/relay.cjs have the same numbers. */
export const FRAME = { open: 1, data: 2, end: 3, reset: 4, ack: 5, ping: 6 } as const;
/** One byte for the kind, four for the connection, and four for a count: of the bytes that follow, or of frames acknowledged. */
const HEADER_BYTES = 9;
export const MAX_DATA_BYTES = 64 * 1024;
/** The data frames of one connection that may be unacknowledged, towards the program and from it. */
export const WINDOW = { inward: 8, outward: 4 };

export interface Frame {
  kind: number;
  id: number;
  count: number;
  data: Buffer;
}

const NO_DATA = Buffer.alloc(0);

export function frameHeader(kind: number, id: number, count = 0): Buffer {
  const header = Buffer.allocUnsafe(HEADER_BYTES);
  header.writeUInt8(kind, 0);
  header.writeUInt32BE(id, 1);
  header.writeUInt32BE(count, 5);
  return header;
}

/** Splits a relay's output into frames, and throws at one that is too large. It keeps no part of a chunk alive. */
export function frameSplitter(onFrame: (frame: Frame) => void): (chunk: Buffer) => void {
  const header = Buffer.alloc(HEADER_BYTES);
  let [filling, filled] = [header, 0];
  return (chunk) => {
    for (let at = 0; at < chunk.length;) {
      const copied = chunk.copy(filling, filled, at);
      at += copied;
      filled += copied;
      if (filled < filling.length) return;
      const [kind, id, count] = [header.readUInt8(0), header.readUInt32BE(1), header.readUInt32BE(5)];
      filled = 0;
      if (filling === header && kind === FRAME.data) {
        if (count === 0 || count > MAX_DATA_BYTES) throw new RangeError(`A frame of ${count} bytes.`);
        filling = Buffer.allocUnsafeSlow(count);
        continue;
      }
      const data = filling === header ? NO_DATA : filling;
      filling = header;
      onFrame({ kind, id, count, data });
    }
  };
}
