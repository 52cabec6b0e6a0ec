import { memo, useState, type ReactNode } from "react";
import { Code } from "@/components/code/code";
import { Card } from "@/components/controls/card";
import { CopyButton } from "@/components/controls/copy-button";
import { Segmented } from "@/components/controls/segmented";
import { commandLine, type Execution } from "@/lib/contract";

export const CodeCard = memo(function CodeCard({
  execution,
  height,
}: {
  execution: Execution;
  height: number;
}): ReactNode {
  const { code, command, language, stdin, stdinEncoding } = execution.request;
  const [tab, setTab] = useState<"code" | "stdin">("code");
  const title = code === null ? "Command" : "Code";
  const text = tab === "stdin" ? stdin : (code ?? commandLine(command ?? []));
  const tabs = { code: title, stdin: stdinEncoding === "base64" ? "stdin, as base64" : "stdin" };
  const actions = (
    <>
      {stdin !== "" && <Segmented small label="Input" options={tabs} value={tab} onChange={setTab} />}
      <CopyButton text={text} />
    </>
  );
  return (
    <Card title={title} actions={actions}>
      <div style={{ height }}>
        {code === null && command === null ? (
          <p className="px-4 py-3 text-muted">The container was gone before its command could be read.</p>
        ) : (
          <Code key={tab} value={text} language={tab === "stdin" ? null : code === null ? "shell" : language} />
        )}
      </div>
    </Card>
  );
});
