import { useState, type FormEvent, type ReactNode } from "react";
import { ActionError } from "@/components/controls/action-error";
import { Button } from "@/components/controls/button";
import { Dialog } from "@/components/controls/dialog";
import { Field, Input, Select } from "@/components/controls/field";
import { api } from "@/components/data/api";
import { useAction } from "@/components/data/use-action";
import { scopeSchema, type IssuedToken, type Scope } from "@/lib/contract";

const MEANINGS: Record<Scope, string> = {
  metrics: "Reads /metrics, and nothing else. For Prometheus.",
  read: "Sees everything, and changes nothing. For reviewers.",
  run: "Runs code, and sees only its own executions. For agents.",
  admin: "Does everything: lifts limits, stops any container and manages tokens.",
};

interface NewTokenDialogProps {
  onIssued: (token: IssuedToken) => void;
  onClose: () => void;
}

export function NewTokenDialog({ onIssued, onClose }: NewTokenDialogProps): ReactNode {
  const [name, setName] = useState("");
  const [scope, setScope] = useState<Scope>("run");
  const create = useAction(() => api.createToken({ name: name.trim(), scope }), onIssued);
  const nameProblem = /^name: (.*)/.exec(create.error?.message ?? "")?.[1];
  const submit = (event: FormEvent): void => {
    event.preventDefault();
    create.run();
  };
  return (
    <Dialog title="New token" onClose={onClose}>
      <form onSubmit={submit} className="space-y-4">
        <Field
          label="Name"
          hint="History and the policy know it by this. A name is given out once."
          error={nameProblem}
        >
          <Input required value={name} placeholder="build-agent" onChange={(event) => setName(event.target.value)} />
        </Field>
        <Field label="Scope" hint={MEANINGS[scope]}>
          <Select value={scope} onChange={(event) => setScope(scopeSchema.parse(event.target.value))}>
            {scopeSchema.options.map((option) => (
              <option key={option}>{option}</option>
            ))}
          </Select>
        </Field>
        {!nameProblem && <ActionError title="The token was not made" action={create} />}
        <div className="flex justify-end gap-2">
          <Button onClick={onClose}>Cancel</Button>
          <Button type="submit" variant="primary" busy={create.pending}>
            Create token
          </Button>
        </div>
      </form>
    </Dialog>
  );
}
