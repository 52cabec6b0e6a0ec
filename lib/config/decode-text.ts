/** A file as an editor saved it: UTF-8 or UTF-16, with or without a byte order mark, or else Windows-1252. */
export function decodeText(bytes: Buffer): string {
  const [first, second] = bytes;
  const littleEndian = (first === 0xff && second === 0xfe) || (first !== 0 && second === 0);
  const bigEndian = (first === 0xfe && second === 0xff) || first === 0;
  const decode = (encoding: string, fatal: boolean): string =>
    new TextDecoder(encoding, { fatal }).decode(bytes).replace(/\r\n?/g, "\n");
  if (littleEndian || bigEndian) return decode(littleEndian ? "utf-16le" : "utf-16be", false);
  try {
    return decode("utf-8", true);
  } catch {
    return decode("windows-1252", false);
  }
}
