import type { Metadata } from "next";
import type { ReactNode } from "react";
import { WorkspacesScreen } from "@/components/workspaces/workspaces-screen";

export const metadata: Metadata = { title: "Workspaces" };

export default function WorkspacesPage(): ReactNode {
  return <WorkspacesScreen />;
}
