import clsx from "clsx";
import type { ReactNode } from "react";
import { Field } from "@/components/controls/field";
import { LazyInput } from "@/components/controls/lazy-input";
import { timeZoneName } from "@/components/format/time";

/** A day with no time counts whole, from its first moment or to its last. */
const WHOLE_DAY = { From: "00:00:00.000", To: "23:59:59.999" };

/** The day and the time on the browser's wall clock. */
function wallClock(instant: string | undefined): string[] {
  const date = new Date(instant ?? NaN);
  if (Number.isNaN(date.getTime())) return [];
  return new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString().slice(0, -1).split("T");
}

interface TimeFilterProps {
  label: keyof typeof WHOLE_DAY;
  instant: string | undefined;
  onChange: (instant: string | null) => void;
}

/** Two inputs, since one for both has no value until its time is filled in. */
export function TimeFilter({ label, instant, onChange }: TimeFilterProps): ReactNode {
  const [day = "", clock = WHOLE_DAY[label]] = wallClock(instant);
  const time = clock === WHOLE_DAY[label] ? "" : clock.slice(0, 5);
  const change = (newDay: string, newTime: string): void =>
    onChange(newDay ? new Date(`${newDay}T${newTime || WHOLE_DAY[label]}`).toJSON() : null);
  return (
    <div className="grid grid-cols-[minmax(0,5fr)_minmax(0,4fr)] items-end gap-1.5 max-sm:col-span-2">
      <Field label={`${label} (${timeZoneName()})`} className="*:whitespace-nowrap">
        <LazyInput
          type="date"
          max="9999-12-31"
          className={clsx(!day && "not-focus:text-muted")}
          value={day}
          onCommit={(typed) => change(typed, time)}
        />
      </Field>
      <LazyInput
        type="time"
        aria-label={`${label}, time of day`}
        disabled={!day}
        className={clsx(!time && "not-focus:text-muted")}
        value={time}
        onCommit={(typed) => change(day, typed)}
      />
    </div>
  );
}
