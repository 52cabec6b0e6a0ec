import type { Metadata } from "next";
import type { ReactNode } from "react";
import { ServiceScreen } from "@/components/services/service-screen";

export const metadata: Metadata = { title: "Service" };

export default function ServicePage(): ReactNode {
  return <ServiceScreen />;
}
