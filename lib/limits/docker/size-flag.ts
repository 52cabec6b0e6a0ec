import { GIB, KIB, MIB } from "../../contract";

/** Bytes as a Docker flag spells them, in the largest unit that is exact. */
export function sizeFlag(bytes: number): string {
  const unit = Object.entries({ g: GIB, m: MIB, k: KIB }).find(([, size]) => bytes > 0 && bytes % size === 0);
  return unit ? `${bytes / unit[1]}${unit[0]}` : String(bytes);
}
