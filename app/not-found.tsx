import { Compass } from "lucide-react";
import type { ReactNode } from "react";
import { ButtonLink } from "@/components/controls/button";
import { EmptyState } from "@/components/controls/empty-state";

export default function NotFound(): ReactNode {
  return (
    <EmptyState icon={Compass} title="There is no such page" action={<ButtonLink href="/">Go to Sandboxes</ButtonLink>}>
      Check the address, or start from the list of running sandboxes.
    </EmptyState>
  );
}
