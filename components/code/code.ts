import dynamic from "next/dynamic";
import type { ComponentType } from "react";
import type { CodeProps } from "./code-mirror";

/** Highlighted code that fills its parent. The editor is large, so it loads after the rest of the screen. */
export const Code: ComponentType<CodeProps> = dynamic(
  () => import("./code-mirror").then((module) => module.CodeMirror),
  {
    ssr: false,
  },
);
