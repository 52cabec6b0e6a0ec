import { Check, Copy } from "lucide-react";
import { useState, type ReactNode } from "react";
import { Button } from "./button";

async function copyText(text: string): Promise<void> {
  // The clipboard API is absent on plain HTTP away from localhost.
  if (window.isSecureContext) return navigator.clipboard.writeText(text);
  const fill = (event: ClipboardEvent): void => {
    event.clipboardData?.setData("text/plain", text);
    event.preventDefault();
  };
  document.addEventListener("copy", fill, { once: true });
  if (!document.execCommand("copy")) throw new Error("The browser refused to copy");
}

export function CopyButton({ text }: { text: string }): ReactNode {
  const [result, setResult] = useState<"Copied" | "Copy failed" | null>(null);
  const copy = async (): Promise<void> => {
    setResult(
      await copyText(text).then(
        () => "Copied" as const,
        () => "Copy failed" as const,
      ),
    );
    setTimeout(() => setResult(null), 2000);
  };
  return (
    <Button small icon={result === "Copied" ? Check : Copy} onClick={() => void copy()} aria-live="polite">
      {result ?? "Copy"}
    </Button>
  );
}
