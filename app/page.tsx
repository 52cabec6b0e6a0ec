import type { Metadata } from "next";
import type { ReactNode } from "react";
import { SandboxesScreen } from "@/components/sandboxes/sandboxes-screen";

export const metadata: Metadata = { title: "Sandboxes · limitproof" };

export default function SandboxesPage(): ReactNode {
  return <SandboxesScreen />;
}
