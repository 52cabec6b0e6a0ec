import { X } from "lucide-react";
import { useEffect, useRef, type ReactNode } from "react";
import { Button } from "./button";

interface DialogProps {
  title: string;
  onClose: () => void;
  children: ReactNode;
}

/** Modal while it is mounted. The native element traps focus and handles Escape. */
export function Dialog({ title, onClose, children }: DialogProps): ReactNode {
  const dialog = useRef<HTMLDialogElement>(null);
  useEffect(() => {
    const opener = document.activeElement;
    dialog.current?.showModal();
    // The browser gives the focus back only when it closes the dialog itself.
    return () => {
      if (opener instanceof HTMLElement && !document.querySelector("dialog[open]")) opener.focus();
    };
  }, []);
  return (
    <dialog
      ref={dialog}
      aria-label={title}
      onClose={onClose}
      className="m-auto w-[min(30rem,calc(100vw-2rem))] rounded-xl border bg-card p-5 text-ink shadow-xl backdrop:bg-[#0008]"
    >
      <div className="space-y-4">
        <h2 className="pr-8 text-base font-semibold wrap-anywhere">{title}</h2>
        {children}
      </div>
      <Button
        small
        variant="ghost"
        icon={X}
        aria-label="Close"
        className="absolute top-4 right-4 max-sm:top-2 max-sm:right-2"
        onClick={() => dialog.current?.close()}
      />
    </dialog>
  );
}
