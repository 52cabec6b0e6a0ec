import type { Metadata } from "next";
import type { ReactNode } from "react";
import { HostScreen } from "@/components/host/host-screen";

export const metadata: Metadata = { title: "Host" };

export default function HostPage(): ReactNode {
  return <HostScreen />;
}
