import { useQuery } from "@tanstack/react-query";
import { KeyRound, Plus } from "lucide-react";
import { useState, type ReactNode } from "react";
import { Button } from "@/components/controls/button";
import { Card } from "@/components/controls/card";
import { ConfirmDialog } from "@/components/controls/confirm-dialog";
import { EmptyState } from "@/components/controls/empty-state";
import { Loading } from "@/components/controls/loading";
import { ErrorNotice } from "@/components/controls/notice";
import { api } from "@/components/data/api";
import { useSession } from "@/components/data/session";
import type { IssuedToken } from "@/lib/contract";
import { NewTokenDialog } from "./new-token-dialog";
import { SecretDialog } from "./secret-dialog";
import { TokenRow } from "./token-row";

type Open =
  { dialog: "new" } | { dialog: "rotate" | "revoke"; name: string } | { dialog: "secret"; token: IssuedToken };

export function TokensCard(): ReactNode {
  const { data, error, refetch } = useQuery({
    queryKey: ["tokens"],
    queryFn: ({ signal }) => api.listTokens({ signal }),
  });
  const [open, setOpen] = useState<Open | null>(null);
  const close = (): void => {
    setOpen(null);
    void refetch();
  };
  const showSecret = (token: IssuedToken): void => setOpen({ dialog: "secret", token });
  const { caller } = useSession();
  const ownWarning = (name: string, next: string): ReactNode =>
    name === caller.name && (
      <strong className="mt-2 block font-medium text-warn">
        You are signed in with this token, so this signs you out. {next}
      </strong>
    );
  const tokens = data?.toSorted((a, b) => Number(a.revokedAt !== null) - Number(b.revokedAt !== null));

  return (
    <Card
      title="Tokens"
      note="Besides the server's own, admin"
      actions={
        <Button small variant="primary" icon={Plus} onClick={() => setOpen({ dialog: "new" })}>
          New token
        </Button>
      }
    >
      {error && (
        <div className="p-4">
          <ErrorNotice title="The tokens could not be read" error={error} />
        </div>
      )}
      {!tokens && !error && <Loading />}
      {tokens?.length === 0 && (
        <EmptyState icon={KeyRound} title="No named tokens yet">
          Make one for each agent and reviewer. History then says who ran what, and you can revoke one without the rest.
        </EmptyState>
      )}
      <ul className="divide-y">
        {tokens?.map((token) => (
          <TokenRow
            key={token.name}
            token={token}
            onRotate={() => setOpen({ dialog: "rotate", name: token.name })}
            onRevoke={() => setOpen({ dialog: "revoke", name: token.name })}
          />
        ))}
      </ul>

      {open?.dialog === "new" && <NewTokenDialog onIssued={showSecret} onClose={close} />}
      {open?.dialog === "secret" && <SecretDialog token={open.token} onClose={close} />}
      {open?.dialog === "rotate" && (
        <ConfirmDialog
          verb="Rotate"
          name={open.name}
          act={() => api.rotateToken(open.name).then(showSecret)}
          onClose={close}
        >
          Its secret stops working now, and you get a new one. It keeps its executions and workspaces.
          {ownWarning(open.name, "Copy the new secret, and sign in with that.")}
        </ConfirmDialog>
      )}
      {open?.dialog === "revoke" && (
        <ConfirmDialog
          verb="Revoke"
          name={open.name}
          act={() => api.revokeToken(open.name).then(close)}
          onClose={close}
        >
          It stops working now, and what it is running is killed. Its history stays, and its name cannot be used again.
          To replace a leaked secret, rotate it instead.
          {ownWarning(open.name, "You will need another token to sign in again.")}
        </ConfirmDialog>
      )}
    </Card>
  );
}
