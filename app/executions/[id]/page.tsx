import type { Metadata } from "next";
import type { ReactNode } from "react";
import { ExecutionScreen } from "@/components/execution/execution-screen";

export const metadata: Metadata = { title: "Execution" };

export default async function ExecutionPage({ params }: { params: Promise<{ id: string }> }): Promise<ReactNode> {
  const { id } = await params;
  return <ExecutionScreen key={id} id={id} />;
}
