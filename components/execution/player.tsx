import clsx from "clsx";
import { Pause, Play, Radio, SkipForward } from "lucide-react";
import type { ReactNode } from "react";
import { Button } from "@/components/controls/button";
import { Select } from "@/components/controls/field";
import { TONE_TEXT } from "@/components/controls/tone";
import { formatOffset } from "@/components/format/time";
import { markersOf, shareOf, type Moment } from "./moments";
import type { Playhead } from "./use-playhead";
import { KEYS_HINT, usePlayheadKeys } from "./use-playhead-keys";

const SPEEDS = [0.1, 0.5, 1, 2, 10, 60];

interface PlayerProps {
  playhead: Playhead;
  moments: readonly Moment[];
  live: boolean;
}

export function Player({ playhead, moments, live }: PlayerProps): ReactNode {
  usePlayheadKeys(playhead, moments);
  const { ms, startMs, endMs, atEnd, playing, speed, seek, toggle, setSpeed } = playhead;
  return (
    <section
      aria-label="Replay"
      className="sticky top-2 z-20 [body:has(#connection)_&]:top-13 flex flex-wrap items-center gap-x-3 rounded-xl border bg-card p-2 shadow-xs"
    >
      <Button
        variant="primary"
        icon={playing ? Pause : Play}
        aria-label={playing ? "Pause" : "Play"}
        onClick={toggle}
      />
      <p className="font-mono text-xs whitespace-pre max-sm:flex-1">
        {formatOffset(ms, endMs).padStart(formatOffset(endMs, endMs).length)}
        <span className={clsx("text-muted", live && "max-sm:hidden")}> / {formatOffset(endMs, endMs)}</span>
      </p>
      <div className="relative flex h-9 min-w-0 flex-1 items-center max-sm:order-last max-sm:mt-2 max-sm:basis-full">
        <input
          type="range"
          aria-label="Playhead"
          aria-valuetext={formatOffset(ms, endMs)}
          title={KEYS_HINT}
          min={startMs}
          max={endMs}
          value={Math.round(ms)}
          onChange={(event) => seek(event.target.valueAsNumber)}
          className="scrubber"
          style={{ backgroundSize: `${100 * shareOf(playhead, ms)}% 4px, 100% 4px` }}
        />
        <div className="absolute inset-x-1.5 top-0">
          {markersOf(moments, playhead).map((moment) => (
            <button
              key={moment.seq}
              type="button"
              tabIndex={-1}
              title={moment.text}
              aria-label={`Marker: ${moment.text}`}
              onClick={() => seek(moment.ms)}
              // A lost limit stays on top of the stop that follows it.
              className={clsx(
                "absolute -top-1 -translate-x-1/2 p-1 max-sm:pointer-events-none",
                TONE_TEXT[moment.tone],
                moment.tone === "bad" && "z-10",
              )}
              style={{ left: `${100 * shareOf(playhead, moment.ms)}%` }}
            >
              <span className="block size-2 bg-current [clip-path:polygon(0_0,100%_0,50%_100%)]" />
            </button>
          ))}
        </div>
      </div>
      <Select
        aria-label="Speed"
        value={speed}
        onChange={(event) => setSpeed(Number(event.target.value))}
        className="w-20"
      >
        {SPEEDS.map((option) => (
          <option key={option} value={option}>
            {option}×
          </option>
        ))}
      </Select>
      {live ? (
        <Button
          icon={Radio}
          aria-pressed={atEnd}
          onClick={() => seek(Infinity)}
          className="aria-pressed:border-accent/20 aria-pressed:bg-accent-soft aria-pressed:text-accent"
        >
          Live
        </Button>
      ) : (
        <Button variant="ghost" icon={SkipForward} aria-label="Skip to the end" onClick={() => seek(Infinity)} />
      )}
    </section>
  );
}
