"use client";

import { Bug } from "lucide-react";
import type { ReactNode } from "react";
import { Button } from "@/components/controls/button";
import { EmptyState } from "@/components/controls/empty-state";

export default function PageError({ error }: { error: Error }): ReactNode {
  const reload = <Button onClick={() => location.reload()}>Reload</Button>;
  return (
    <EmptyState icon={Bug} title="This page could not be drawn" action={reload}>
      Sandboxes and history are not affected. The browser said: {error.message}
    </EmptyState>
  );
}
