import { formatDuration } from "../../contract";
import { markup, type Markup } from "./markup";

const BOX = { width: 320, height: 150, left: 50, right: 316, top: 8, bottom: 130 };

export type Point = { ms: number; value: number };

export interface Chart {
  title: string;
  endMs: number;
  /** Unbroken stretches of samples. */
  runs: Point[][];
  /** The limit from each time on; null where there is none. */
  limits: { ms: number; value: number | null; label: string; failed: boolean }[];
  format: (value: number) => string;
  /** The least round value that is as large, and has a round half. */
  roundUp: (value: number) => number;
}

/** Starts at zero, keeps the limit in view, and breaks at gaps. */
export function drawChart({ title, endMs, runs, limits, format, roundUp }: Chart): Markup {
  const highest = [...runs.flat(), ...limits].reduce((most, { value }) => Math.max(most, value ?? 0), 0);
  const top = roundUp(highest * 1.15);
  const x = (ms: number): string => (BOX.left + (BOX.right - BOX.left) * Math.min(1, ms / endMs)).toFixed(1);
  const y = (value: number): number => Number((BOX.bottom - ((BOX.bottom - BOX.top) * value) / top).toFixed(1));
  const line = (run: Point[]): string => `M${run.map(({ ms, value }) => `${x(ms)} ${y(value)}`).join("L")}h0`;

  const grid = [0, top / 2, top].map(
    (value) => markup`<path d="M${BOX.left} ${y(value)}H${BOX.right}"/>
      <text x="${BOX.left - 6}" y="${y(value) + 3.5}" text-anchor="end">${format(value)}</text>`,
  );
  const times = ["start", "middle", "end"].map((anchor, half) => {
    const ms = (endMs * half) / 2;
    return markup`<text x="${x(ms)}" y="${BOX.height - 5}" text-anchor="${anchor}">${half ? formatDuration(ms) : "0"}</text>`;
  });
  const labelled = limits.findLast(({ value }) => value !== null);
  const limitLines = limits.map((step, index) => {
    if (step.value === null) return null;
    const label = markup`<text class="limit-label" x="${BOX.right}" y="${y(step.value) - 5}" text-anchor="end">${step.label}</text>`;
    const path = `M${x(step.ms)} ${y(step.value)}H${x(limits[index + 1]?.ms ?? endMs)}`;
    return markup`<g class="${step.failed ? "bad" : "plain"}"><path class="limit" d="${path}"/>${step === labelled && label}</g>`;
  });
  const curves = runs.map((run) => markup`<path class="${run.length > 1 ? "curve" : "dots"}" d="${line(run)}"/>`);

  return markup`<svg viewBox="0 0 ${BOX.width} ${BOX.height}" role="img" aria-label="${title} over time">
    ${grid}${times}${curves}${limitLines}</svg>`;
}
