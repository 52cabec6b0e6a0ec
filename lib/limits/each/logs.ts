import { formatBytes } from "../../contract";
import type { Limit } from "../limit";
import { atMost } from "../readings";

export const logs: Limit<"logs"> = {
  reads: {},
  // The log is the engine's own doing, so its record is the evidence.
  effective: (evidence) => evidence.record.limit("logs"),
  holds: atMost,
  means: (bytes) =>
    bytes === 0 ? "The engine keeps no log of it." : `The engine keeps at most ${formatBytes(bytes)} of its log.`,

  permits(evidence) {
    const service = evidence.record.logService();
    return service ? `Its log goes to ${service}, which sets its own bounds.` : "Its log may fill the host's disk.";
  },
};
