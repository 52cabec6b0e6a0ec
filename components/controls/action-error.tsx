import type { ReactNode } from "react";
import { wentUnanswered, type Action } from "@/components/data/use-action";
import { Notice } from "./notice";

/** On a phone, the button may be a screen away from what it has to say. */
export function bringIntoView(element: HTMLElement | null): void {
  element?.scrollIntoView({ block: "nearest" });
}

interface ActionErrorProps {
  /** What did not happen: "It was not killed". It is not said when the reply was lost, since that is not known. */
  title: string;
  action: Pick<Action, "error">;
  children?: ReactNode;
}

export function ActionError({ title, action: { error }, children }: ActionErrorProps): ReactNode {
  if (!error) return null;
  const unknown = wentUnanswered(error);
  return (
    <div ref={bringIntoView} className="scroll-my-4">
      <Notice tone="warn" role="alert" title={unknown ? "No answer came, so this may or may not have happened" : title}>
        <p>{error.message}</p>
        {children}
      </Notice>
    </div>
  );
}
