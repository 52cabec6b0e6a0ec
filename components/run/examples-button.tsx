import { BookOpen } from "lucide-react";
import { useState, type ReactNode } from "react";
import { Button } from "@/components/controls/button";
import { Dialog } from "@/components/controls/dialog";
import { LANGUAGES } from "@/components/format/execution-name";
import { EXAMPLES } from "./examples";

/** Not a select, whose arrow keys would replace the code while someone only looks through it. */
export function ExamplesButton({ onChoose }: { onChoose: (example: (typeof EXAMPLES)[string]) => void }): ReactNode {
  const [open, setOpen] = useState(false);
  return (
    <>
      <Button icon={BookOpen} aria-haspopup="dialog" onClick={() => setOpen(true)}>
        Examples
      </Button>
      {open && (
        <Dialog title="Examples" onClose={() => setOpen(false)}>
          <ul className="-mx-2">
            {Object.entries(EXAMPLES).map(([name, example]) => (
              <li key={name}>
                <button
                  type="button"
                  className="tap flex w-full items-center justify-between gap-4 rounded-lg px-2 py-2 text-left font-medium -outline-offset-2 hover:bg-sunken"
                  onClick={() => {
                    setOpen(false);
                    onChoose(example);
                  }}
                >
                  {name} <span className="text-xs font-normal text-muted">{LANGUAGES[example.language]}</span>
                </button>
              </li>
            ))}
          </ul>
        </Dialog>
      )}
    </>
  );
}
