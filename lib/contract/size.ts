import { z } from "zod";

export const KIB = 1024;
export const MIB = 1024 * KIB;
export const GIB = 1024 * MIB;

/** Reads "256m", "256M", "256MiB", "256 mb", "1.5g" or a count of bytes. Every unit is binary, as in Docker. */
export function parseSize(text: string): number | null {
  const match = /^(\d+(?:\.\d+)?)\s*(?:([kmgt])i?)?b?$/i.exec(text.trim());
  if (!match) return null;
  const power = match[2] ? "kmgt".indexOf(match[2].toLowerCase()) + 1 : 0;
  const bytes = Number(match[1]) * KIB ** power;
  if (power === 0 && !Number.isInteger(bytes)) return null;
  return Number.isSafeInteger(Math.floor(bytes)) ? Math.floor(bytes) : null;
}

export function formatBytes(bytes: number): string {
  const units = ["B", "KiB", "MiB", "GiB", "TiB", "PiB"];
  let power = 0;
  while (power < units.length - 1 && Math.round(bytes / KIB ** power) >= KIB) power++;
  const scaled = bytes / KIB ** power;
  return `${Number(scaled.toFixed(scaled >= 100 ? 0 : 1))} ${units[power]}`;
}

/** A size as people type it, parsed to bytes. */
export function sizeInput(example: string, minBytes = 0): z.ZodType<number, string | number> {
  return z
    .union([z.string(), z.number()], { error: `must be a size; try ${example}` })
    .transform((input, context) => {
      const bytes = parseSize(String(input));
      if (bytes !== null && bytes >= minBytes) return bytes;
      const problem =
        bytes === null
          ? `${JSON.stringify(input)} is not a size`
          : `${formatBytes(bytes)} is below the smallest allowed, ${formatBytes(minBytes)}`;
      context.addIssue({ code: "custom", message: `${problem}; try ${example}` });
      return z.NEVER;
    })
    .describe(`Bytes, or a size with a binary unit, such as "${example}"`);
}
