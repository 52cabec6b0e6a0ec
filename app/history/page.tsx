import type { Metadata } from "next";
import type { ReactNode } from "react";
import { HistoryScreen } from "@/components/history/history-screen";

export const metadata: Metadata = { title: "History" };

export default function HistoryPage(): ReactNode {
  return <HistoryScreen />;
}
