const DAY_AND_TIME = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeStyle: "medium" });
const TIME = new Intl.DateTimeFormat("en-GB", { timeStyle: "medium" });
const ZONE = new Intl.DateTimeFormat("en-GB", { timeZoneName: "short" });

/** "25 Dec 2026, 06:17:14" in the browser's zone; only the time if it is today. */
export function formatTime(at: string | number): string {
  const date = new Date(at);
  return (date.toDateString() === new Date().toDateString() ? TIME : DAY_AND_TIME).format(date);
}

/** "25 Dec 2026, 06:17:14 CET". */
export function formatInstant(at: string): string {
  const date = new Date(at);
  const zone = ZONE.formatToParts(date).find((part) => part.type === "timeZoneName")?.value ?? "";
  return `${DAY_AND_TIME.format(date)} ${zone}`;
}

export function timeZoneName(): string {
  return ZONE.resolvedOptions().timeZone.replaceAll("_", " ");
}

/** A position in a run, at one width for the whole of it: "0.021 s", "12.4 s", "03:05", "1:03:05". */
export function formatOffset(ms: number, endMs: number): string {
  if (endMs < 60_000) return `${(ms / 1000).toFixed(endMs < 1000 ? 3 : endMs < 10_000 ? 2 : 1)} s`;
  const seconds = Math.floor(ms / 1000);
  const clock = [Math.floor(seconds / 60) % 60, seconds % 60].map((part) => String(part).padStart(2, "0")).join(":");
  return endMs < 3_600_000 ? clock : `${Math.floor(seconds / 3600)}:${clock}`;
}
