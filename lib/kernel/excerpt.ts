import type { ProcFile } from "../limits/limit";
import { parseMountinfo, USUAL_DEVICE, type Mount } from "../limits/parse/mountinfo";
import { parseInterfaces } from "../limits/parse/net";
import { READS } from "../limits/registry";

const MAX_NETWORK_LINES = 32;

function matters({ path, type, readOnly, root }: Mount): boolean {
  if (path === "/") return true;
  // The runtime masks parts of /proc and /sys with read-only mounts and /dev/null, and gives each container the rest.
  if (/^\/(proc|sys)(\/|$)/.test(path)) return !readOnly && !["proc", "tmpfs", "devtmpfs"].includes(type);
  if (type === "devtmpfs") return path !== `/dev${root}` || !USUAL_DEVICE.test(root);
  // A mount of the host's / brings every other container's layers and namespaces along.
  return !["devpts", "mqueue", "nsfs"].includes(type) && !(type === "overlay" && path.endsWith("/merged"));
}

const lines = (raw: string): string[] => raw.split("\n");
const firstLines = (raw: string): string =>
  lines(raw)
    .slice(0, MAX_NETWORK_LINES)
    .map((line) => line.trimEnd())
    .join("\n");

const EXCERPTS: Record<ProcFile, (raw: string) => string> = {
  status: (raw) =>
    lines(raw)
      .filter((line) => /^(Uid|Cap(Inh|Prm|Eff|Bnd)|NoNewPrivs|Seccomp):/.test(line))
      .join("\n"),
  limits: (raw) =>
    lines(raw)
      .filter((line) => READS.ulimits.some((row) => line.startsWith(row)))
      .map((line) => line.trimEnd())
      .join("\n"),
  uid_map: (raw) => raw,
  mountinfo: (raw) =>
    parseMountinfo(raw)
      .filter(matters)
      // An overlay's options list every layer.
      .map((mount) => (mount.type === "tmpfs" ? mount.line : mount.line.replace(/ (r[ow]),\S*$/, " $1")))
      .join("\n"),
  "net/dev": (raw) =>
    parseInterfaces(raw)
      .map((name) => `${name}:`)
      .join("\n"),
  "net/route": (raw) =>
    firstLines(
      lines(raw)
        .filter((line) => !line.startsWith("Iface"))
        .join("\n"),
    ),
  "net/ipv6_route": (raw) =>
    firstLines(
      lines(raw)
        .filter((line) => !/\slo\s*$/.test(line))
        .join("\n"),
    ),
};

/** The lines of a /proc file that a judgement reads. Traffic counts go, so that unchanged evidence stays equal. */
export function excerpt(file: ProcFile, raw: string): string {
  return EXCERPTS[file](raw);
}
