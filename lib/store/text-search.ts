import { Prisma } from "./generated/client";

const { sql, raw } = Prisma;

/** More would each cost a pass over the index, and rule out little. */
const MAX_TRIGRAMS = 16;

const cases = (char: string): string[] =>
  [...new Set([char, char.toLowerCase(), char.toUpperCase()])].filter((form) => [...form].length === 1);

/** A letter whose case SQLite does not fold as JavaScript does. */
const isForeign = (char: string): boolean => char > "\x7f" && cases(char).length > 1;

/**
 * Whether `s.text` holds the text, in either case. LIKE is quick, but folds the case of ASCII alone. Other letters pass
 * it as wildcards, and GLOB then checks them.
 */
export function contains(text: string): Prisma.Sql {
  // SQLite would end the pattern there. No stored text has one.
  if (text.includes("\0")) return sql`0`;
  const chars = [...text];
  const like = chars.map((char) => (isForeign(char) ? "_" : char.replace(/[\\%_]/, "\\$&"))).join("");
  const quick = sql`s.text LIKE ${`%${like}%`} ESCAPE '\\'`;
  if (!chars.some(isForeign)) return quick;
  const glob = chars.map((char) =>
    cases(char).length > 1 || "*?[".includes(char) ? `[${cases(char).join("")}]` : char,
  );
  return sql`${quick} AND s.text GLOB ${`*${glob.join("")}*`}`;
}

/** Runs of three characters from all along the text, each quoted for MATCH. */
function trigrams(chars: string[]): string[] {
  const runs = chars.slice(2).map((_, start) => chars.slice(start, start + 3));
  const usable = [
    ...new Set(runs.filter((run) => !run.some(isForeign) && !run.includes("\0")).map((run) => run.join(""))),
  ];
  const step = Math.ceil(usable.length / MAX_TRIGRAMS);
  return usable.filter((_, index) => index % step === 0).map((run) => `"${run.replaceAll('"', '""')}"`);
}

/** Selects the key of each row that holds the text. The index only narrows which are read. */
export function rowsHolding(table: "Source" | "Output", text: string): Prisma.Sql {
  const wanted = trigrams([...text]).join(" ");
  if (!wanted) return sql`SELECT s.rowid FROM ${raw(table)} s WHERE ${contains(text)}`;
  return sql`SELECT s.rowid FROM ${raw(`${table}Trigrams`)}(${wanted}) t CROSS JOIN ${raw(table)} s ON s.rowid = t.rowid
    WHERE ${contains(text)}`;
}
