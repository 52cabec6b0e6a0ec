import { createParser, useQueryState } from "nuqs";
import { useEffect, useEffectEvent, useRef, useState } from "react";
import type { Span } from "@/lib/present/points";

/** Browsers cap how often the address may change. */
const URL_PAUSE_MS = 200;

export interface Playhead extends Span {
  ms: number;
  atEnd: boolean;
  playing: boolean;
  speed: number;
  /** At or past the end, it stays at the end as a live run grows. */
  seek: (ms: number) => void;
  toggle: () => void;
  setSpeed: (speed: number) => void;
}

/** The address has seconds, or "end". */
const parseAsTime = createParser<number>({
  parse: (text) => (text === "end" ? Infinity : /^\d+(\.\d+)?$/.test(text) ? Math.round(Number(text) * 1000) : null),
  serialize: (ms) => (ms === Infinity ? "end" : String(Math.round(ms) / 1000)),
});

/** The moment that every pane shows. Until the reader or the address picks one, it is `openingMs`. */
export function usePlayhead({ startMs, endMs }: Span, openingMs: number): Playhead {
  const [inUrl, setInUrl] = useQueryState("t", parseAsTime);
  const [picked, setPicked] = useState(inUrl);
  const [playing, setPlaying] = useState(false);
  const [speed, setSpeed] = useState(1);
  const ms = Math.min(endMs, Math.max(startMs, picked ?? openingMs));

  // A busy page can pass several frames between two renders, so playing adds to the last seek and not to `ms`.
  const sought = useRef(ms);

  const seek = (to: number): void => {
    sought.current = Math.max(startMs, to);
    setPicked(to >= endMs ? Infinity : sought.current);
    if (to >= endMs) setPlaying(false);
  };
  const toggle = (): void => {
    // The opening moment is close to the end, and whoever has not moved from it wants to see how it came about.
    if (!playing) seek(ms >= endMs || picked === null ? startMs : ms);
    setPlaying(!playing);
  };

  const advance = useEffectEvent((elapsedMs: number) => seek(sought.current + elapsedMs * speed));
  useEffect(() => {
    if (!playing) return;
    let last: number | undefined;
    let frame = requestAnimationFrame(function tick(now) {
      advance(now - (last ?? now));
      last = now;
      frame = requestAnimationFrame(tick);
    });
    return () => cancelAnimationFrame(frame);
  }, [playing]);

  useEffect(() => {
    if (picked === null || playing) return;
    const timer = setTimeout(() => void setInUrl(picked), URL_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [picked, playing, setInUrl]);

  return { startMs, endMs, ms, atEnd: ms >= endMs, playing, speed, seek, toggle, setSpeed };
}
