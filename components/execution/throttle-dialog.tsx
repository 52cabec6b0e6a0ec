import { useMutation } from "@tanstack/react-query";
import { useState, type ReactNode, type SubmitEvent } from "react";
import { Button } from "@/components/controls/button";
import { Dialog } from "@/components/controls/dialog";
import { Field, Input } from "@/components/controls/field";
import { ErrorNotice } from "@/components/controls/notice";
import { api } from "@/components/data/api";
import { LIMIT_FIELDS, readLimits } from "@/components/run/limit-fields";
import {
  checkInput,
  formatLimit,
  THROTTLE_LIMITS,
  throttleRequestSchema,
  type ExecutionSummary,
  type ThrottleRequest,
} from "@/lib/contract";

export function ThrottleDialog({
  execution,
  onClose,
}: {
  execution: ExecutionSummary;
  onClose: () => void;
}): ReactNode {
  const [typed, setTyped] = useState({ cpu: "", memory: "", pids: "" });
  const [problem, setProblem] = useState<Error | null>(null);
  const throttle = useMutation({
    mutationFn: (request: ThrottleRequest) => api.throttleSandbox(execution.sandboxId ?? "", request),
    onSuccess: onClose,
    onError: setProblem,
  });
  const submit = (event: SubmitEvent): void => {
    event.preventDefault();
    const checked = checkInput(throttleRequestSchema, { limits: readLimits(typed) });
    if ("value" in checked) throttle.mutate(checked.value);
    else setProblem(new Error(checked.problems[0]?.message));
  };
  return (
    <Dialog title={`Throttle ${execution.containerName ?? "this sandbox"}`} onClose={onClose}>
      <form onSubmit={submit} className="space-y-4">
        <p className="text-muted">
          New limits apply at once, and are verified like any others. An empty field stays as it is. Less memory than it
          uses now can kill it.
        </p>
        <div className="grid grid-cols-3 gap-3">
          {THROTTLE_LIMITS.map((name) => (
            <Field key={name} label={LIMIT_FIELDS[name]}>
              <Input
                value={typed[name]}
                placeholder={formatLimit(name, execution.request.limits[name])}
                onChange={(event) => setTyped({ ...typed, [name]: event.target.value })}
              />
            </Field>
          ))}
        </div>
        <ErrorNotice title="The limits were not changed" error={problem} />
        <div className="flex justify-end gap-2">
          <Button onClick={onClose}>Cancel</Button>
          <Button type="submit" variant="primary" busy={throttle.isPending}>
            Apply
          </Button>
        </div>
      </form>
    </Dialog>
  );
}
