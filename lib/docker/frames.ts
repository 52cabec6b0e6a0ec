export type FrameStream = "stdout" | "stderr" | "daemon";

const HEADER_BYTES = 8;
const STREAMS: readonly FrameStream[] = ["stdout", "stdout", "stderr", "daemon"];

/**
 * Splits an attach stream into stdout and stderr. dockerode's own demuxStream recurses once a frame and
 * overflows the stack on a flood of one-byte writes. This one loops, and holds no more than a header.
 */
export function frameReader(onData: (stream: FrameStream, bytes: Buffer) => void): (chunk: Buffer) => void {
  const header = Buffer.alloc(HEADER_BYTES);
  let headerLength = 0;
  let remaining = 0;
  let stream: FrameStream = "stdout";

  return (chunk) => {
    let offset = 0;
    while (offset < chunk.length) {
      if (remaining > 0) {
        const bytes = chunk.subarray(offset, offset + remaining);
        offset += bytes.length;
        remaining -= bytes.length;
        onData(stream, bytes);
        continue;
      }
      header[headerLength++] = chunk.readUInt8(offset++);
      if (headerLength < HEADER_BYTES) continue;
      headerLength = 0;
      stream = STREAMS[header.readUInt8(0)] ?? "daemon";
      remaining = header.readUInt32BE(4);
    }
  };
}
