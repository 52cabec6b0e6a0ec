import { useEffect, useEffectEvent, useState, type ComponentProps, type ReactNode } from "react";
import { Input, SearchInput } from "./field";

const PAUSE_MS = 250;

type LazyInputProps = Omit<ComponentProps<"input">, "value" | "onChange"> & {
  value: string;
  onCommit: (value: string) => void;
};

/** An input that reports its text once typing pauses, for a value that costs a request. */
export function LazyInput({ value, onCommit, ...rest }: LazyInputProps): ReactNode {
  const [typed, setTyped] = useState<string | null>(null);
  if (typed === value) setTyped(null);
  const commit = useEffectEvent(onCommit);
  useEffect(() => {
    if (typed === null) return;
    const timer = setTimeout(() => commit(typed), PAUSE_MS);
    return () => clearTimeout(timer);
  }, [typed]);
  const leave = (): void => {
    if (typed !== null) onCommit(typed);
    setTyped(null);
  };
  const Control = rest.type === "search" ? SearchInput : Input;
  return (
    <Control
      placeholder=""
      {...rest}
      value={typed ?? value}
      onBlur={leave}
      onChange={(event) => setTyped(event.target.value)}
    />
  );
}
