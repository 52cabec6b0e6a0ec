"use client";

import { useQuery, useQueryClient } from "@tanstack/react-query";
import { useState, type ReactNode } from "react";
import { Button } from "@/components/controls/button";
import { Card } from "@/components/controls/card";
import { ConfirmDialog } from "@/components/controls/confirm-dialog";
import { Facts } from "@/components/controls/facts";
import { Loading } from "@/components/controls/loading";
import { ErrorNotice, Notice } from "@/components/controls/notice";
import { api } from "@/components/data/api";
import { RETENTION_RULES, whatApplyingDeletes, whyMoreIsKept, type RetentionView } from "@/lib/contract";

const RETENTION_KEY = ["retention"];

function MoreIsKept({ view }: { view: RetentionView }): ReactNode {
  const queries = useQueryClient();
  const [confirming, setConfirming] = useState(false);
  const reasons = whyMoreIsKept(view);
  if (reasons.length === 0) return null;
  const apply = async (): Promise<void> => {
    queries.setQueryData(RETENTION_KEY, await api.prune());
    setConfirming(false);
  };
  return (
    <>
      <Notice
        tone="info"
        title="More is kept than the policy asks for"
        action={
          <Button small onClick={() => setConfirming(true)}>
            Apply the policy…
          </Button>
        }
      >
        {reasons.map((reason) => (
          <p key={reason}>{reason}</p>
        ))}
      </Notice>
      {confirming && (
        <ConfirmDialog verb="Apply" name="the policy" act={apply} onClose={() => setConfirming(false)}>
          {whatApplyingDeletes(view)} This cannot be undone.
        </ConfirmDialog>
      )}
    </>
  );
}

/** For admins. */
export function RetentionCard(): ReactNode {
  const { data: view, error } = useQuery({
    queryKey: RETENTION_KEY,
    queryFn: ({ signal }) => api.getRetention({ signal }),
  });
  return (
    <Card title="Retention" note="How much is kept, by the rules now in force">
      {!view && !error && <Loading />}
      <div className="space-y-4 p-4 empty:hidden">
        <ErrorNotice title="The retention rules could not be read" error={error} />
        {view && (
          <>
            <Facts
              items={Object.fromEntries(
                RETENTION_RULES.map(({ rule, label, format }) => [label, format(view.inForce[rule])]),
              )}
            />
            <MoreIsKept view={view} />
          </>
        )}
      </div>
    </Card>
  );
}
