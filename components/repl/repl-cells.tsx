import type { ReactNode } from "react";
import { useSession } from "@/components/data/session";
import { LANGUAGES } from "@/components/format/execution-name";
import { formatTime } from "@/components/format/time";
import { plural } from "@/lib/contract";
import { Cell } from "./cell";
import { EndReplButton } from "./end-repl-button";
import { useRepls } from "./queries";

interface ReplCellsProps {
  name: string;
  /** The executions that were sent to it from here, oldest first. */
  ids: readonly string[];
  onEnded: () => void;
}

/** A REPL's steps so far, and whether the next one will have their variables. It goes above the editor. */
export function ReplCells({ name, ids, onEnded }: ReplCellsProps): ReactNode {
  const me = useSession().caller.name;
  const { data: repls } = useRepls();
  const repl = repls?.find((each) => each.name === name && each.caller === me);
  const state = repl
    ? `${LANGUAGES[repl.language]} keeps the variables of ${plural(repl.steps, "step")}, until ${formatTime(repl.expiresAt)} if it is not used.`
    : "The next step starts a new interpreter, with no variables, and fixes its language and limits.";
  return (
    <>
      {ids.map((id) => (
        <Cell key={id} id={id} killable />
      ))}
      <div className="flex min-h-7 items-center justify-between gap-3 px-1 text-xs text-muted">
        <p role="status">{repls && state}</p>
        {repl && <EndReplButton repl={repl} onEnded={onEnded} />}
      </div>
    </>
  );
}
