"use client";

import { Lock } from "lucide-react";
import type { ReactNode } from "react";
import { Card } from "@/components/controls/card";
import { EmptyState } from "@/components/controls/empty-state";
import { PageHeader } from "@/components/controls/page-header";
import { useCan } from "@/components/data/session";
import { ExportKeyCard } from "./export-key-card";
import { RetentionCard } from "./retention-card";
import { TokensCard } from "./tokens-card";
import { WebhooksCard } from "./webhooks-card";

export function SettingsScreen(): ReactNode {
  const isAdmin = useCan("admin");
  return (
    <>
      <PageHeader title="Settings">Who may use this server, who hears when a limit fails, and what is kept.</PageHeader>
      {isAdmin ? (
        <>
          <TokensCard />
          <WebhooksCard />
          <RetentionCard />
        </>
      ) : (
        <Card>
          <EmptyState icon={Lock} title="Tokens, webhooks and retention are for admins">
            Sign out, and sign in with a token that has the admin scope.
          </EmptyState>
        </Card>
      )}
      <ExportKeyCard />
    </>
  );
}
