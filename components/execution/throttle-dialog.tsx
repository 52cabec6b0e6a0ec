import { useState, type ReactNode, type SubmitEvent } from "react";
import { ActionError } from "@/components/controls/action-error";
import { Button } from "@/components/controls/button";
import { Dialog } from "@/components/controls/dialog";
import { Field, Input } from "@/components/controls/field";
import { api } from "@/components/data/api";
import { useLive } from "@/components/data/live";
import { useAction } from "@/components/data/use-action";
import { LIMIT_FIELDS, readLimits } from "@/components/run/limit-fields";
import { problemIn, type Problems } from "@/components/run/problems";
import {
  checkInput,
  formatBytes,
  formatLimit,
  THROTTLE_LIMITS,
  throttleRequestSchema,
  type ExecutionSummary,
  type ThrottleRequest,
} from "@/lib/contract";

function check(
  limits: Record<string, unknown>,
  usedBytes: number,
): { request: ThrottleRequest } | { problems: Problems } {
  const lifted = Object.keys(limits).find((name) => limits[name] === null);
  if (lifted) return { problems: { [`limits.${lifted}`]: "A limit cannot be lifted here; enter an amount" } };
  if (Object.keys(limits).length === 0) return { problems: { all: "Enter at least one limit." } };
  const checked = checkInput(throttleRequestSchema, { limits });
  if ("problems" in checked) {
    return {
      problems: Object.fromEntries(checked.problems.flatMap(({ message }) => Object.entries(problemIn(message)))),
    };
  }
  if ((checked.value.limits.memory ?? Infinity) > usedBytes) return { request: checked.value };
  return { problems: { "limits.memory": `It uses ${formatBytes(usedBytes)} now; enter more than that` } };
}

export function ThrottleDialog({
  execution,
  onClose,
}: {
  execution: ExecutionSummary;
  onClose: () => void;
}): ReactNode {
  const [typed, setTyped] = useState({ cpu: "", memory: "", pids: "" });
  const [typos, setTypos] = useState<Problems>({});
  const sandboxId = execution.sandboxId ?? "";
  const usedBytes = useLive(({ sandboxes }) => sandboxes.get(sandboxId)?.sample?.memoryBytes) ?? 0;
  const throttle = useAction((request: ThrottleRequest) => api.throttleSandbox(sandboxId, request), onClose);
  const submit = (event: SubmitEvent): void => {
    event.preventDefault();
    const checked = check(readLimits(typed), usedBytes);
    setTypos("problems" in checked ? checked.problems : {});
    if ("request" in checked) throttle.run(checked.request);
    else throttle.reset();
  };
  const said = throttle.error?.message ?? "";
  // What it uses can rise between the last sample and the change.
  const problems: Problems = {
    ...typos,
    ...(/unable to set memory limit|memory\.\w+.*busy/.test(said)
      ? { "limits.memory": "It uses more than that now" }
      : problemIn(said)),
  };
  return (
    <Dialog title={`Throttle ${execution.containerName ?? "this sandbox"}`} onClose={onClose}>
      <form onSubmit={submit} className="space-y-4">
        <p className="text-muted">
          New limits apply at once, and are verified like any others. An empty field stays as it is. CPU may be a
          percentage of one core.
        </p>
        <div className="grid gap-3 sm:grid-cols-3">
          {THROTTLE_LIMITS.map((name) => (
            <Field key={name} label={LIMIT_FIELDS[name]} error={problems[`limits.${name}`]}>
              <Input
                value={typed[name]}
                placeholder={formatLimit(name, execution.request.limits[name])}
                onChange={(event) => setTyped({ ...typed, [name]: event.target.value })}
              />
            </Field>
          ))}
        </div>
        {typos.all && (
          <p role="alert" className="text-warn">
            {typos.all}
          </p>
        )}
        {Object.keys(problems).length === 0 && <ActionError title="The limits were not changed" action={throttle} />}
        <div className="flex justify-end gap-2">
          <Button onClick={onClose}>Cancel</Button>
          <Button type="submit" variant="primary" busy={throttle.pending}>
            Apply
          </Button>
        </div>
      </form>
    </Dialog>
  );
}
