import type { ReactNode } from "react";
import { Field, Input } from "@/components/controls/field";
import { Segmented } from "@/components/controls/segmented";
import { timeZoneName } from "@/components/format/time";
import type { ServiceSamples } from "@/lib/contract";
import { RANGES, type Choice } from "./period";

interface PickerProps {
  choice: Choice;
  /** The period that is on the screen, from which a chosen one starts. */
  shown: Pick<ServiceSamples, "from" | "to"> | undefined;
  onChoose: (choice: Partial<Choice>) => void;
}

export function RangePicker({ choice, shown, onChoose }: PickerProps): ReactNode {
  const dates = shown ? { from: new Date(shown.from), to: new Date(shown.to) } : {};
  return (
    <Segmented
      label="Period"
      options={{ ...RANGES, chosen: "Choose" }}
      value={(choice.from ?? choice.to) ? "chosen" : choice.range}
      onChange={(range) => onChoose(range === "chosen" ? dates : { range, from: null, to: null })}
    />
  );
}

/** As a `datetime-local` input spells it. */
function localText(time: Date | null): string {
  return time ? new Date(time.getTime() - time.getTimezoneOffset() * 60_000).toISOString().slice(0, 19) : "";
}

export function ChosenPeriod({ choice, onChoose }: Omit<PickerProps, "shown">): ReactNode {
  const { from, to } = choice;
  if (!from && !to) return null;
  const input = (end: "from" | "to"): ReactNode => (
    <Input
      type="datetime-local"
      step={1}
      max="9999-12-31T23:59"
      value={localText(choice[end])}
      onChange={({ target: { value } }) =>
        (value || end === "to") && onChoose({ [end]: value ? new Date(value) : null })
      }
    />
  );
  return (
    <div className="flex flex-wrap gap-3 *:w-full sm:*:w-60">
      <Field label="From" hint={`In ${timeZoneName()} time`}>
        {input("from")}
      </Field>
      <Field
        label="To"
        hint="Empty follows the present"
        error={from && to && from >= to ? "This is not after From" : undefined}
      >
        {input("to")}
      </Field>
    </div>
  );
}
