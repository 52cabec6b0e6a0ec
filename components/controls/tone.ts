/** `bad` is for a limit that does not hold, and `warn` for what is unknown or needs a look. */
export type Tone = "neutral" | "info" | "good" | "warn" | "bad";

export const TONE_TEXT: Record<Tone, string> = {
  neutral: "text-muted",
  info: "text-accent",
  good: "text-good",
  warn: "text-warn",
  bad: "text-bad",
};

export const TONE_SURFACE: Record<Tone, string> = {
  neutral: "border-line bg-sunken",
  info: "border-accent/20 bg-accent-soft",
  good: "border-good/20 bg-good-soft",
  warn: "border-warn/25 bg-warn-soft",
  bad: "border-bad/30 bg-bad-soft",
};
