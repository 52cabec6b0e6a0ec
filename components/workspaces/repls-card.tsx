import Link from "next/link";
import type { ReactNode } from "react";
import { Card } from "@/components/controls/card";
import { Table } from "@/components/controls/table";
import { useCan } from "@/components/data/session";
import { LANGUAGES } from "@/components/format/execution-name";
import { formatTime } from "@/components/format/time";
import { EndReplButton } from "@/components/repl/end-repl-button";
import { replHref, useRepls } from "@/components/repl/queries";

export function ReplsCard(): ReactNode {
  const { data: repls = [] } = useRepls();
  const canRun = useCan("run");
  if (repls.length === 0) return null;
  return (
    <Card title="REPLs" note="Each has a living interpreter in a sandbox that is being watched">
      <Table label="REPLs">
        <thead>
          <tr>
            <th>Name</th>
            <th className="max-sm:hidden">Token</th>
            <th className="max-md:hidden">Language</th>
            <th className="max-md:hidden">Workspace</th>
            <th className="text-right">Steps</th>
            <th className="max-md:hidden">Ends if unused</th>
            <td />
          </tr>
        </thead>
        <tbody className="tabular-nums">
          {repls.map((repl) => (
            <tr key={repl.containerName}>
              <th scope="row">
                <Link href={replHref(repl.containerName)} className="link tap inline-flex items-center wrap-anywhere">
                  {repl.name}
                </Link>
              </th>
              <td className="wrap-anywhere max-sm:hidden">{repl.caller}</td>
              <td className="max-md:hidden">{LANGUAGES[repl.language]}</td>
              <td className="max-md:hidden">{repl.workspace}</td>
              <td className="text-right">{repl.steps}</td>
              <td className="text-muted max-md:hidden">{formatTime(repl.expiresAt)}</td>
              <td className="text-right">{canRun && <EndReplButton repl={repl} />}</td>
            </tr>
          ))}
        </tbody>
      </Table>
    </Card>
  );
}
