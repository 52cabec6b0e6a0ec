import { TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { CommandBlock } from "@/components/controls/command-block";
import type { Fix } from "@/lib/contract";

/** The warning comes before the commands, so that it is read before they are copied. */
export function FixBlock({ fix }: { fix: Fix | null }): ReactNode {
  if (!fix) return null;
  return (
    <div className="space-y-2">
      <p>
        <span className="font-semibold">Fix:</span> {fix.summary}
      </p>
      {fix.warning && (
        <p className="flex gap-2 text-warn">
          <TriangleAlert className="mt-0.5 size-4 shrink-0" />
          {fix.warning}
        </p>
      )}
      {fix.commands.length > 0 && <CommandBlock commands={fix.commands} />}
    </div>
  );
}
