import { formatBytes, MIB, parseSize, type Reading } from "../../contract";
import type { Dossier } from "../dossier";
import type { Limit } from "../limit";
import { atMost, UNKNOWN, UNLIMITED, value } from "../readings";

interface LogConfig {
  Type?: string;
  Config?: Record<string, string> | null;
}

const FILE_DRIVERS = ["json-file", "local", "k8s-file"];

/** Docker reads max-size in decimal units, unlike its other sizes. */
function decimalSize(text: string): number | null {
  const power = "kmgt".indexOf(/[kmgt]/i.exec(text)?.[0]?.toLowerCase() ?? "-") + 1;
  return parseSize(text) === null ? null : Math.floor(parseFloat(text) * 1000 ** power);
}

/** The log is the daemon's own doing, so its record is the evidence. */
function configured(evidence: Dossier): Reading<number> {
  const log = evidence.inspect<LogConfig>("HostConfig.LogConfig");
  if (!log) return UNKNOWN;
  if (log.Type === "none") return value(0);
  if (!FILE_DRIVERS.includes(log.Type ?? "")) return UNLIMITED;
  const defaults = log.Type === "local" ? { bytes: 20 * MIB, files: 5 } : { bytes: null, files: 1 };
  const bytes = decimalSize(log.Config?.["max-size"] ?? "") ?? defaults.bytes;
  return bytes ? value(bytes * (Number(log.Config?.["max-file"]) || defaults.files)) : UNLIMITED;
}

export const logs: Limit<"logs"> = {
  flag: (bytes) => (bytes === 0 ? "--log-driver none" : `--log-opt max-size=${bytes}`),
  settings: (bytes) => ({
    HostConfig: {
      LogConfig:
        bytes === 0 ? { Type: "none" } : { Type: "json-file", Config: { "max-size": String(bytes), "max-file": "1" } },
    },
  }),
  reads: { inspect: ["HostConfig.LogConfig"] },
  recorded: configured,
  effective: configured,
  holds: atMost,
  means: (bytes) =>
    bytes === 0 ? "The engine keeps no log of it." : `The engine keeps at most ${formatBytes(bytes)} of its log.`,

  permits(evidence) {
    const driver = evidence.inspect<LogConfig>("HostConfig.LogConfig")?.Type ?? "json-file";
    return FILE_DRIVERS.includes(driver)
      ? "Its log may fill the host's disk."
      : `Its log goes to ${driver}, which sets its own bounds.`;
  },
};
