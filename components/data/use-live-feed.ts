import type { Sandbox } from "@/lib/contract";
import { useLive } from "./live";

export function useLiveFeed(): void {
  useLive(() => null);
}

export function useSandboxes(): ReadonlyMap<string, Sandbox> | undefined {
  return useLive(({ sandboxes }) => sandboxes);
}
