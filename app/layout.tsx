import type { Metadata } from "next";
import { NuqsAdapter } from "nuqs/adapters/next/app";
import type { ReactNode } from "react";
import { Shell } from "@/components/shell/shell";
import { THEME_SCRIPT } from "@/components/shell/theme";
import { KEEP_KEYS_SCRIPT } from "@/lib/contract";
import "./globals.css";

export const metadata: Metadata = { title: { default: "limitproof", template: "%s · limitproof" } };

export default function RootLayout({ children }: { children: ReactNode }): ReactNode {
  return (
    <html lang="en" suppressHydrationWarning>
      <head>
        <script dangerouslySetInnerHTML={{ __html: `${THEME_SCRIPT};${KEEP_KEYS_SCRIPT}` }} />
      </head>
      <body>
        <NuqsAdapter>
          <Shell>{children}</Shell>
        </NuqsAdapter>
      </body>
    </html>
  );
}
