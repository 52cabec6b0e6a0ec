import { useEffect, useEffectEvent } from "react";
import type { Moment } from "./moments";
import type { Playhead } from "./use-playhead";

const STEPS = 50;
/** These have their own use for the keys. */
const KEEPS_KEYS = "input:not([type=range]), select, textarea, dialog, [role=group][tabindex]";

export const KEYS_HINT = "Space plays, ← and → step, [ and ] jump between events";

export function usePlayheadKeys({ ms, startMs, endMs, seek, toggle }: Playhead, moments: readonly Moment[]): void {
  const onKey = useEffectEvent((event: KeyboardEvent) => {
    const { key, target, metaKey, ctrlKey, altKey } = event;
    const within = (selector: string): boolean => target instanceof Element && target.closest(selector) !== null;
    // AltGr, which some layouts need for brackets, reports Ctrl and Alt together.
    if (metaKey || ctrlKey !== altKey || within(KEEPS_KEYS) || (key === " " && within("button, summary"))) return;
    const step = Math.ceil((endMs - startMs) / STEPS);
    const actions: Record<string, () => void> = {
      " ": toggle,
      ArrowLeft: () => seek(ms - step),
      ArrowRight: () => seek(ms + step),
      "[": () => seek(moments.findLast((moment) => moment.ms < ms)?.ms ?? startMs),
      "]": () => seek(moments.find((moment) => moment.ms > ms)?.ms ?? endMs),
    };
    if (!actions[key]) return;
    event.preventDefault();
    actions[key]();
  });
  useEffect(() => {
    const listener = (event: KeyboardEvent): void => onKey(event);
    document.addEventListener("keydown", listener);
    return () => document.removeEventListener("keydown", listener);
  }, []);
}
