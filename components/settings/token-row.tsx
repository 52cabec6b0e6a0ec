import clsx from "clsx";
import { Ban, RefreshCw } from "lucide-react";
import Link from "next/link";
import type { ReactNode } from "react";
import { Badge } from "@/components/controls/badge";
import { Button } from "@/components/controls/button";
import { formatTime } from "@/components/format/time";
import { historyHref } from "@/components/history/search-params";
import type { Token } from "@/lib/contract";

interface TokenRowProps {
  token: Token;
  onRotate: () => void;
  onRevoke: () => void;
}

export function TokenRow({ token, onRotate, onRevoke }: TokenRowProps): ReactNode {
  const { name, scope, createdAt, createdBy, lastUsedAt, revokedAt, revokedBy } = token;
  return (
    <li className="flex flex-wrap items-center gap-x-4 gap-y-2 px-4 py-3">
      <div className="min-w-0 flex-1 basis-64 wrap-anywhere">
        <p className="flex items-center gap-2">
          <span className={clsx("font-medium", revokedAt && "text-muted line-through")}>{name}</span>
          <Badge>{scope}</Badge>
        </p>
        <p className="mt-0.5 text-xs text-muted tabular-nums">
          Made by {createdBy} at {formatTime(createdAt)} ·{" "}
          {lastUsedAt ? `last used at ${formatTime(lastUsedAt)}` : "never used"}
          {scope !== "read" && lastUsedAt && (
            <>
              {" · "}
              <Link href={historyHref({ caller: name })} className="link underline">
                history<span className="sr-only"> of {name}</span>
              </Link>
            </>
          )}
        </p>
      </div>
      {revokedAt ? (
        <p className="text-xs wrap-anywhere text-muted tabular-nums">
          Revoked by {revokedBy} at {formatTime(revokedAt)}
        </p>
      ) : (
        <div className="flex gap-2">
          <Button small icon={RefreshCw} onClick={onRotate}>
            Rotate<span className="sr-only"> {name}</span>
          </Button>
          <Button small icon={Ban} onClick={onRevoke}>
            Revoke<span className="sr-only"> {name}</span>
          </Button>
        </div>
      )}
    </li>
  );
}
