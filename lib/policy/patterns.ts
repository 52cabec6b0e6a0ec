/** `*` stands for any text, or with `separator` for any text without it; `**` always stands for any text. */
export function globMatches(pattern: string, text: string, separator = ""): boolean {
  const source = pattern
    .split(/(\*+)/)
    .map((part) =>
      !part.startsWith("*")
        ? part.replace(/[\\^$.+?()[\]{}|]/g, "\\$&")
        : part === "*" && separator
          ? `[^${separator}]*`
          : ".*",
    )
    .join("");
  return new RegExp(`^${source}$`, "s").test(text);
}

/** `version` is what follows the repository: ":tag", "@digest", both, or nothing. */
function splitImage(image: string): { repository: string; version: string } {
  const short = image.replace(/^((index\.)?docker\.io\/)?(library\/(?=[^/]*$))?/, "");
  const cut = short.search(/[:@][^/]*$/);
  return cut < 0 ? { repository: short, version: "" } : { repository: short.slice(0, cut), version: short.slice(cut) };
}

/**
 * The repository and the tag are matched apart, so that "python:*" does not admit "python:5000/other", which is on
 * a registry named python. A pattern with no tag matches every tag.
 */
export function imageMatches(pattern: string, image: string): boolean {
  if (pattern === "*") return true;
  const [wanted, given] = [splitImage(pattern), splitImage(image)];
  if (!globMatches(wanted.repository, given.repository, "/")) return false;
  // An engine ignores the tag beside a digest.
  const version = wanted.version.startsWith("@") ? given.version.replace(/^[^@]*/, "") : given.version || ":latest";
  return wanted.version === "" || globMatches(wanted.version, version);
}
