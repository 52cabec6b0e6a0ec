import clsx from "clsx";
import { useId, type ReactNode } from "react";

interface SegmentedProps<T extends string> {
  label: string;
  /** Each value with its caption, in order. */
  options: Record<T, string>;
  value: T;
  onChange: (value: T) => void;
  small?: boolean;
}

/** Native radio buttons, which bring the arrow keys with them. */
export function Segmented<T extends string>({ label, options, value, onChange, small }: SegmentedProps<T>): ReactNode {
  const name = useId();
  return (
    <div
      role="radiogroup"
      aria-label={label}
      className={clsx("inline-flex shrink-0 rounded-lg bg-sunken p-0.5", small ? "text-xs sm:h-7" : "sm:h-9")}
    >
      {(Object.keys(options) as T[]).map((option) => (
        <label
          key={option}
          className={clsx(
            "tap relative flex items-center justify-center rounded-md border font-medium whitespace-nowrap outline-accent has-focus-visible:outline-2",
            small ? "px-2" : "px-3",
            option === value ? "bg-card shadow-xs" : "border-transparent text-muted hover:text-ink",
          )}
        >
          <input
            type="radio"
            name={name}
            checked={option === value}
            onChange={() => onChange(option)}
            className="absolute -inset-px size-[calc(100%+2px)] cursor-pointer opacity-0"
          />
          {options[option]}
        </label>
      ))}
    </div>
  );
}
