import { Undo2, X } from "lucide-react";
import type { ReactNode } from "react";
import { Button } from "@/components/controls/button";
import { Notice } from "@/components/controls/notice";
import { formatList } from "@/lib/contract";
import { BLANK_DRAFT, withLacking } from "./draft";
import type { Desk } from "./saved-draft";

/** What the draft has lost, and how to get it back. */
export function DraftNotices({ desk, onChange }: { desk: Desk; onChange: (desk: Desk) => void }): ReactNode {
  const { draft, replaced } = desk;
  const { env, files } = withLacking(draft).lacking;
  const dismiss = (
    <Button small onClick={() => onChange({ ...desk, draft: { ...draft, lacking: BLANK_DRAFT.lacking } })}>
      Do without
    </Button>
  );
  return (
    <>
      {replaced && (
        <Notice
          compact
          tone="neutral"
          role="status"
          title="Your draft was replaced"
          action={
            <>
              <Button small icon={Undo2} onClick={() => onChange({ ...desk, draft: replaced, replaced: null })}>
                Undo
              </Button>
              <Button
                small
                variant="ghost"
                icon={X}
                aria-label="Discard the old draft"
                onClick={() => onChange({ ...desk, replaced: null })}
              />
            </>
          }
        />
      )}
      {env.length + files.length > 0 && (
        <Notice tone="info" title="Some input must be given again" action={dismiss}>
          {env.length > 0 && <p>Enter {formatList(env)} under Variables. Values are never stored.</p>}
          {files.length > 0 && (
            <p>Attach {formatList(files)}. Only the browser that sent a file keeps it, for a while.</p>
          )}
        </Notice>
      )}
    </>
  );
}
