import { destination, pino, stdTimeFunctions, type Logger } from "pino";

export type { Logger };

/** JSON lines on stderr, so that stdout holds only what a person reads. */
export function createLogger(level = process.env.LIMITPROOF_LOG_LEVEL || "info"): Logger {
  const stderr = destination({ fd: 2, sync: true });
  // A log that cannot be written, as on a full disk, must not stop the server.
  stderr.on("error", () => {});
  const formatters = { level: (label: string) => ({ level: label }) };
  return pino({ level, base: null, formatters, timestamp: stdTimeFunctions.isoTime }, stderr);
}
