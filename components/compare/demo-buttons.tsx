import clsx from "clsx";
import { LoaderCircle, Play } from "lucide-react";
import type { ReactNode } from "react";
import { DEMO_NAMES, DEMOS, type DemoName } from "@/lib/contract";

interface DemoButtonsProps {
  /** The one on the screen. */
  shown: DemoName | null;
  running: DemoName | null;
  onRun: (demo: DemoName) => void;
}

export function DemoButtons({ shown, running, onRun }: DemoButtonsProps): ReactNode {
  return (
    <div role="group" aria-label="Demos" className="grid grid-cols-2 gap-3 lg:grid-cols-4">
      {DEMO_NAMES.map((name) => (
        <button
          key={name}
          type="button"
          aria-disabled={running !== null}
          onClick={({ detail }) => running === null && detail < 2 && onRun(name)}
          className={clsx(
            "flex min-w-0 flex-col rounded-xl border bg-card px-4 py-3 text-left",
            name === (running ?? shown) ? "border-ink" : running ? "opacity-50" : "hover:border-edge",
          )}
        >
          <span className="flex items-center gap-2 font-semibold *:size-4 *:shrink-0">
            {name === running ? (
              <LoaderCircle className="motion-safe:animate-spin" />
            ) : (
              <Play className="text-accent" />
            )}
            {DEMOS[name].title}
          </span>
          <span className="mt-0.5 text-xs text-muted">{DEMOS[name].description}</span>
        </button>
      ))}
    </div>
  );
}
