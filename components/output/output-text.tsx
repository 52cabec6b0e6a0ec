import { useVirtualizer } from "@tanstack/react-virtual";
import clsx from "clsx";
import { memo, useLayoutEffect, useRef, type CSSProperties, type ReactNode, type UIEvent } from "react";
import type { Block } from "./blocks";
import { toSpans } from "./spans";

const LINE_PX = 20;
const PADDING_PX = 12;

const BlockText = memo(function BlockText({ stream, text, styles }: Omit<Block, "lines">): ReactNode {
  return (
    <pre
      data-stream={stream}
      className={clsx(
        // Clipped, so that a tower of combining marks cannot cover other lines.
        "overflow-clip border-l-2 pr-4 pl-3.5 font-mono text-[13px]/5 break-all whitespace-break-spaces",
        stream === "stderr" ? "border-throttled bg-sunken" : "border-transparent",
      )}
    >
      {stream === "stderr" && (
        <span className="float-right ml-3 font-sans text-xs/5 text-muted select-none">stderr</span>
      )}
      {toSpans(styles + text).map(({ text, color, bold, italic, underline }, index) => (
        <span
          key={index}
          className={clsx(color && "ansi-colored", bold && "font-bold", italic && "italic", underline && "underline")}
          style={color ? ({ "--ansi": `rgb(${color})` } as CSSProperties) : undefined}
        >
          {text}
        </span>
      ))}
    </pre>
  );
});

/** Draws only the blocks in view, and follows the end until the reader scrolls away from it. */
export function OutputText({ blocks }: { blocks: readonly Block[] }): ReactNode {
  const scroller = useRef<HTMLDivElement>(null);
  const reader = useRef({ following: true, top: 0 });
  // eslint-disable-next-line react-hooks/incompatible-library -- The React Compiler is not in use.
  const view = useVirtualizer({
    count: blocks.length,
    getScrollElement: () => scroller.current,
    estimateSize: (index) => (blocks[index]?.lines ?? 1) * LINE_PX,
    paddingStart: PADDING_PX,
    paddingEnd: PADDING_PX,
    useFlushSync: false,
  });
  const height = view.getTotalSize();
  useLayoutEffect(() => {
    if (reader.current.following) scroller.current?.scrollTo({ top: height });
  }, [height]);
  const onScroll = ({ currentTarget: { scrollTop, scrollHeight, clientHeight } }: UIEvent): void => {
    const { following, top } = reader.current;
    const atEnd = scrollHeight - scrollTop - clientHeight < LINE_PX;
    reader.current = { following: atEnd || (following && scrollTop >= top), top: scrollTop };
  };
  const items = view.getVirtualItems();
  return (
    <div
      ref={scroller}
      role="log"
      aria-label="Output"
      aria-live="off"
      tabIndex={0}
      onScroll={onScroll}
      className="h-full overflow-y-auto -outline-offset-2 [overflow-anchor:none]"
    >
      <div style={{ height, paddingTop: items[0]?.start }}>
        {items.map(({ index }) => {
          const block = blocks[index];
          return (
            <div key={index} ref={view.measureElement} data-index={index}>
              {block && <BlockText stream={block.stream} text={block.text} styles={block.styles} />}
            </div>
          );
        })}
      </div>
    </div>
  );
}
