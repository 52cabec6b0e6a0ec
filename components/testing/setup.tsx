import { afterEach, vi } from "vitest";
import type { CodeProps } from "@/components/code/code-mirror";
import { resetPage } from "./render";

// The editor reads what is typed from a real browser's layout and selection.
vi.mock("@/components/code/code", () => ({
  Code: ({ value, onChange }: CodeProps) => (
    <textarea aria-label="Code" value={value} onChange={({ target }) => onChange?.(target.value)} />
  ),
}));

resetPage();
afterEach(resetPage);
