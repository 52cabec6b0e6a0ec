import type { Metadata } from "next";
import type { ReactNode } from "react";
import { ReplScreen } from "@/components/repl/repl-screen";

export const metadata: Metadata = { title: "REPL" };

export default async function ReplPage({ params }: { params: Promise<{ container: string }> }): Promise<ReactNode> {
  const { container } = await params;
  return <ReplScreen key={container} containerName={container} />;
}
