"use client";

import { useQuery, useQueryClient } from "@tanstack/react-query";
import { BellOff, CircleAlert, CircleCheck, Send } from "lucide-react";
import type { ReactNode } from "react";
import { ActionError } from "@/components/controls/action-error";
import { Badge } from "@/components/controls/badge";
import { Button } from "@/components/controls/button";
import { Card } from "@/components/controls/card";
import { EmptyState } from "@/components/controls/empty-state";
import { Loading } from "@/components/controls/loading";
import { ErrorNotice } from "@/components/controls/notice";
import { api } from "@/components/data/api";
import { useAction } from "@/components/data/use-action";
import { formatTime } from "@/components/format/time";
import { plural, type WebhookView } from "@/lib/contract";

const WEBHOOKS_KEY = ["webhooks"];
const POLL_MS = 5000;

function LastAttempt({ lastAttempt, pending }: WebhookView): ReactNode {
  if (!lastAttempt) return <span className="text-xs text-muted">Nothing sent since the server started</span>;
  const { delivered, detail, at } = lastAttempt;
  return (
    <>
      <Badge tone={delivered ? "good" : "warn"} icon={delivered ? CircleCheck : CircleAlert}>
        {delivered ? "Delivered" : "Not delivered"}
      </Badge>
      <span className="text-xs text-muted tabular-nums">
        {detail} at {formatTime(at)}
        {pending > 0 && ` · ${plural(pending, "message")} waiting`}
      </span>
    </>
  );
}

function WebhookRow({ webhook }: { webhook: WebhookView }): ReactNode {
  const queries = useQueryClient();
  const test = useAction(
    () => api.testWebhook(webhook.name),
    () => queries.invalidateQueries({ queryKey: WEBHOOKS_KEY }),
  );
  return (
    <li className="space-y-2 px-4 py-3">
      <div className="grid grid-cols-[minmax(0,1fr)_auto] items-center gap-x-4 gap-y-2 md:grid-cols-[minmax(0,2fr)_minmax(0,3fr)_auto]">
        <div className="wrap-anywhere">
          <p className="font-medium">{webhook.name}</p>
          <p className="text-xs text-muted">
            <span className="font-mono">{webhook.origin}</span> · {webhook.signed ? "signed" : "not signed"}
          </p>
        </div>
        <div role="status" className="flex flex-wrap items-center gap-2 max-md:order-last max-md:col-span-2">
          <LastAttempt {...webhook} />
        </div>
        <Button small icon={Send} busy={test.pending} onClick={() => test.run()}>
          Send test<span className="sr-only"> to {webhook.name}</span>
        </Button>
      </div>
      <ActionError title="The test could not be sent" action={test} />
    </li>
  );
}

/** For admins. */
export function WebhooksCard(): ReactNode {
  const { data: webhooks, error } = useQuery({
    queryKey: WEBHOOKS_KEY,
    queryFn: ({ signal }) => api.listWebhooks({ signal }),
    refetchInterval: POLL_MS,
  });
  return (
    <Card
      title="Webhooks"
      note="Told when a limit is not enforced, a controller is lost, an engine is unreachable or the disk is full"
    >
      {error && (
        <div className="p-4">
          <ErrorNotice title="The webhooks could not be read" error={error} />
        </div>
      )}
      {!webhooks && !error && <Loading />}
      {webhooks?.length === 0 && (
        <EmptyState icon={BellOff} title="Nobody is alerted">
          Add a <code>name</code> and a <code>url</code> under <code>webhooks</code> in the file given to{" "}
          <code>--config</code>, and restart. A Slack incoming webhook works as it is.
        </EmptyState>
      )}
      <ul className="divide-y">
        {webhooks?.map((webhook) => (
          <WebhookRow key={webhook.name} webhook={webhook} />
        ))}
      </ul>
    </Card>
  );
}
