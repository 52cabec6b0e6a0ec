import clsx from "clsx";
import { ChevronDown, Search } from "lucide-react";
import { createContext, use, useId, type ComponentProps, type ReactNode } from "react";

const CONTROL =
  "w-full min-w-0 max-sm:min-h-11 rounded-lg border border-edge bg-card px-2.5 text-ink placeholder:text-muted " +
  "focus-visible:-outline-offset-1 disabled:opacity-50 aria-invalid:border-warn";

const FieldContext = createContext<{ id?: string; "aria-describedby"?: string; "aria-invalid"?: boolean }>({});

interface FieldProps {
  label: string;
  hint?: ReactNode;
  error?: string;
  className?: string;
  children: ReactNode;
}

/** Labels and describes the one Input, Select or Textarea inside it. */
export function Field({ label, hint, error, className, children }: FieldProps): ReactNode {
  const id = useId();
  const note = error ?? hint;
  return (
    <div className={clsx("min-w-0 space-y-1", className)}>
      <label htmlFor={id} className="block text-xs font-medium text-muted">
        {label}
      </label>
      <FieldContext value={{ id, "aria-describedby": note ? `${id}-note` : undefined, "aria-invalid": !!error }}>
        {children}
      </FieldContext>
      {note && (
        <p id={`${id}-note`} className={clsx("text-xs wrap-anywhere", error ? "text-warn" : "text-muted")}>
          {note}
        </p>
      )}
    </div>
  );
}

export function Input({ className, ...rest }: ComponentProps<"input">): ReactNode {
  const field = use(FieldContext);
  return (
    <input autoComplete="off" spellCheck={false} {...field} {...rest} className={clsx(CONTROL, "h-9", className)} />
  );
}

export function Textarea({ className, ...rest }: ComponentProps<"textarea">): ReactNode {
  const field = use(FieldContext);
  const look = clsx(CONTROL, "block py-2 font-mono text-xs/5", className);
  return <textarea rows={3} spellCheck={false} {...field} {...rest} className={look} />;
}

export function Select({ className, ...rest }: ComponentProps<"select">): ReactNode {
  const field = use(FieldContext);
  return (
    <span className={clsx("relative block", className)}>
      <select {...field} {...rest} className={clsx(CONTROL, "h-9 appearance-none truncate pr-8")} />
      <ChevronDown className="pointer-events-none absolute top-1/2 right-2.5 -translate-y-1/2 size-4 text-muted" />
    </span>
  );
}

export function SearchInput({ className, ...rest }: ComponentProps<"input"> & { placeholder: string }): ReactNode {
  return (
    <span className={clsx("relative block", className)}>
      <Search className="pointer-events-none absolute top-1/2 left-2.5 -translate-y-1/2 size-4 text-muted" />
      <Input type="search" aria-label={rest.placeholder} {...rest} className="pl-8.5" />
    </span>
  );
}
