import { Paperclip, X } from "lucide-react";
import { useRef, type ReactNode } from "react";
import { Button } from "@/components/controls/button";
import { formatBytes } from "@/lib/contract";
import type { Attachment } from "./attachments";

interface FileStripProps {
  files: Attachment[];
  busy: boolean;
  onAttach: (files: File[]) => void;
  onChange: (files: Attachment[]) => void;
}

/** The files that go into the working folder with the code. */
export function FileStrip({ files, busy, onAttach, onChange }: FileStripProps): ReactNode {
  const input = useRef<HTMLInputElement>(null);
  return (
    <div role="group" aria-label="Files" className="flex flex-wrap items-center gap-2 border-t p-2">
      <input
        ref={input}
        type="file"
        multiple
        hidden
        aria-label="Files to attach"
        onChange={({ target }) => {
          onAttach([...(target.files ?? [])]);
          // Otherwise the same file, once edited, could not be chosen again.
          target.value = "";
        }}
      />
      <Button small variant="ghost" icon={Paperclip} busy={busy} onClick={() => input.current?.click()}>
        Attach files
      </Button>
      {files.length === 0 && <span className="text-xs text-muted max-sm:hidden">or drop them here</span>}
      {files.map((file) => (
        <Button
          key={file.path}
          small
          aria-label={`Remove ${file.path}`}
          className="max-w-full"
          onClick={() => onChange(files.filter((other) => other !== file))}
        >
          <span className="truncate font-mono">{file.path}</span>
          <span className="font-normal text-muted">{formatBytes(file.sizeBytes)}</span>
          <X />
        </Button>
      ))}
      <span className="ml-auto px-1 text-xs text-muted max-md:hidden">
        Ctrl+Enter runs. Esc, then Tab, leaves the editor.
      </span>
    </div>
  );
}
