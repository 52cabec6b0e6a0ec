import { useWindowVirtualizer } from "@tanstack/react-virtual";
import clsx from "clsx";
import { useLayoutEffect, useRef, useState, type ReactNode } from "react";
import { METRIC_NAMES, METRICS } from "@/lib/present/metrics";
import type { EngineView, Sandbox } from "@/lib/contract";
import { ROW_GRID, SandboxRow } from "./sandbox-row";

const ROW_PX = 61;

/** Only the rows in view are drawn, so a second's samples cost the same for 20 sandboxes as for 500. */
export function SandboxList({ sandboxes, engines }: { sandboxes: Sandbox[]; engines: EngineView[] }): ReactNode {
  const list = useRef<HTMLUListElement>(null);
  const [top, setTop] = useState(0);
  useLayoutEffect(() => {
    // Notices come and go above the list.
    const observer = new ResizeObserver(() => setTop((list.current?.getBoundingClientRect().top ?? 0) + scrollY));
    observer.observe(document.body);
    return () => observer.disconnect();
  }, []);
  const rows = useWindowVirtualizer({
    count: sandboxes.length,
    estimateSize: () => ROW_PX,
    getItemKey: (index) => sandboxes[index]?.id ?? index,
    scrollMargin: top,
    overscan: 6,
    useFlushSync: false,
  });
  return (
    <>
      <div aria-hidden className={clsx(ROW_GRID, "h-9 text-xs font-medium text-muted max-lg:hidden")}>
        <span>Sandbox</span>
        <span>Limits</span>
        {METRIC_NAMES.map((metric) => (
          <span key={metric}>{METRICS[metric].title}</span>
        ))}
      </div>
      <ul ref={list} aria-label="Sandboxes" className="relative max-lg:-mt-px" style={{ height: rows.getTotalSize() }}>
        {rows.getVirtualItems().map(({ key, index, start }) => {
          const sandbox = sandboxes[index];
          const facts = engines.find(({ name }) => name === sandbox?.engine)?.facts ?? null;
          return (
            <li
              key={key}
              ref={rows.measureElement}
              data-index={index}
              aria-posinset={index + 1}
              aria-setsize={sandboxes.length}
              className="absolute inset-x-0"
              style={{ top: start - top }}
            >
              {sandbox && <SandboxRow sandbox={sandbox} facts={facts} showEngine={engines.length > 1} />}
            </li>
          );
        })}
      </ul>
    </>
  );
}
