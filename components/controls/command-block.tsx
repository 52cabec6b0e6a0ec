import type { ReactNode } from "react";
import { CopyButton } from "./copy-button";

export function CommandBlock({ commands }: { commands: readonly string[] }): ReactNode {
  const text = commands.join("\n");
  return (
    <div className="flex items-start gap-x-3 gap-y-1 max-sm:flex-col rounded-lg border bg-card py-1.5 pr-1.5 pl-3 text-left text-ink">
      <pre className="min-w-0 flex-1 py-1 font-mono text-xs/5 wrap-anywhere whitespace-pre-wrap">{text}</pre>
      <CopyButton text={text} />
    </div>
  );
}
