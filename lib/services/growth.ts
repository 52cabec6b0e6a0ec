import { formatBytes } from "../contract";
import type { Point } from "../present/points";

/** Less growth than this share of the peak, over half of a run, is noise. */
const LEAST_SHARE = 0.05;
/** A curve whose last rise is below this share of the one before is levelling off. */
const STILL_RISING = 0.25;
export const FEWEST_POINTS = 4;

/**
 * How fast a figure climbs, for each second, or null if it does not keep climbing. It compares the lowest points of the
 * last three quarters, so that neither a start-up nor the teeth of a garbage collector count.
 */
export function growthOf(all: readonly Point[]): number | null {
  const points = all.flatMap(({ ms, value }) => (value === null ? [] : { ms, value }));
  if (points.length < FEWEST_POINTS) return null;
  const floorOf = (quarter: number): (typeof points)[number] =>
    points
      .slice(Math.floor((quarter * points.length) / 4), Math.floor(((quarter + 1) * points.length) / 4))
      .reduce((low, point) => (point.value < low.value ? point : low));
  const [second, third, fourth] = [floorOf(1), floorOf(2), floorOf(3)];
  const [earlier, later] = [third.value - second.value, fourth.value - third.value];
  const climbs = earlier > 0 && later >= STILL_RISING * earlier && earlier + later >= LEAST_SHARE * fourth.value;
  return climbs ? (1000 * (earlier + later)) / (fourth.ms - second.ms) : null;
}

/** "2 MiB a second", or for a slower climb "300 KiB a minute". */
export function formatGrowth(bytesPerSecond: number): string {
  const units = { "a second": 1, "a minute": 60, "an hour": 3600 };
  const [unit, seconds] = Object.entries(units).find(([, each]) => bytesPerSecond * each >= 2 ** 18) ?? [
    "a day",
    86_400,
  ];
  return `${formatBytes(bytesPerSecond * seconds)} ${unit}`;
}

const MOST_POINTS = 64;

/** A whole run's curve in a fixed amount of memory: when it is full, every other point is dropped. */
export class Outline {
  points: Point[] = [];
  private stride = 1;
  private seen = 0;

  add(point: Point): void {
    if (this.seen++ % this.stride !== 0 || this.points.push(point) < MOST_POINTS) return;
    this.points = this.points.filter((_point, index) => index % 2 === 0);
    this.stride *= 2;
  }
}
