/** Finds a marker in a stream of bytes, wherever its chunks are cut. */
export class MarkerSplitter {
  private held: Buffer = Buffer.alloc(0);

  constructor(private readonly marker: Buffer) {}

  /** The bytes that are certainly before the marker and, once that has come, those after it. */
  split(chunk: Buffer): { before: Buffer; after: Buffer | null } {
    const bytes = this.held.length > 0 ? Buffer.concat([this.held, chunk]) : chunk;
    const at = bytes.indexOf(this.marker);
    const end = at === -1 ? bytes.length - this.possibleStart(bytes) : at;
    this.held = bytes.subarray(end, at === -1 ? undefined : end);
    return { before: bytes.subarray(0, end), after: at === -1 ? null : bytes.subarray(at + this.marker.length) };
  }

  /** How many bytes at the end may be the start of the marker. */
  private possibleStart(bytes: Buffer): number {
    let length = Math.min(this.marker.length - 1, bytes.length);
    while (length > 0 && this.marker.compare(bytes, bytes.length - length, bytes.length, 0, length) !== 0) length--;
    return length;
  }
}
