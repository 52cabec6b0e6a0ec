import type { ReactNode } from "react";
import { Button } from "@/components/controls/button";
import { CommandBlock } from "@/components/controls/command-block";
import { Dialog } from "@/components/controls/dialog";
import type { IssuedToken } from "@/lib/contract";

export function SecretDialog({ token, onClose }: { token: IssuedToken; onClose: () => void }): ReactNode {
  const { name, scope, secret } = token;
  const forms = {
    Secret: [secret],
    ...(scope !== "metrics" && {
      "For a browser": [`${location.origin}/?token=${secret}`],
      "For a shell": [`export LIMITPROOF_URL=${location.origin}`, `export LIMITPROOF_TOKEN=${secret}`],
    }),
  };
  return (
    <Dialog title={`The secret of ${name}`} onClose={onClose}>
      <p className="text-muted">Copy it now. Only its hash is kept, so it cannot be shown again.</p>
      {Object.entries(forms).map(([title, lines]) => (
        <section key={title} aria-label={title} className="space-y-1">
          <h3 className="text-xs font-medium text-muted">{title}</h3>
          <CommandBlock commands={lines} />
        </section>
      ))}
      <div className="flex justify-end">
        <Button variant="primary" onClick={onClose}>
          Done
        </Button>
      </div>
    </Dialog>
  );
}
