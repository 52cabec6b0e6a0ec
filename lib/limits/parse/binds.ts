/** A part of the host's file system that a container has mounted. */
export interface Bind {
  hostPath: string;
  path: string;
  readOnly: boolean;
}

const LINE = /^("(?:[^"\\]|\\["\\nt])*") at ("(?:[^"\\]|\\["\\nt])*") (r[ow])$/;

/** Paths are quoted, since one can hold any character. Other control characters mean nothing to a verdict. */
const quoted = (path: string): string => JSON.stringify(path.replace(/[^\P{C}\n\t]/gu, "?"));

export function formatBinds(binds: readonly Bind[]): string {
  return binds
    .map((bind) => `${quoted(bind.hostPath)} at ${quoted(bind.path)} ${bind.readOnly ? "ro" : "rw"}`)
    .join("\n");
}

export function parseBinds(raw: string): Bind[] {
  return raw.split("\n").flatMap((line) => {
    const [, hostPath, path, mode] = LINE.exec(line.replace(/\p{Cc}/gu, "?")) ?? [];
    if (!hostPath || !path) return [];
    return { hostPath: JSON.parse(hostPath) as string, path: JSON.parse(path) as string, readOnly: mode === "ro" };
  });
}
