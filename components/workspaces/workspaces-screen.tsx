"use client";

import { useQuery } from "@tanstack/react-query";
import { FolderOpen, FolderPlus } from "lucide-react";
import Link from "next/link";
import { useQueryStates } from "nuqs";
import { useState, type FormEvent, type ReactNode } from "react";
import { Button } from "@/components/controls/button";
import { Card } from "@/components/controls/card";
import { Dialog } from "@/components/controls/dialog";
import { EmptyState } from "@/components/controls/empty-state";
import { Field, Input } from "@/components/controls/field";
import { Loading } from "@/components/controls/loading";
import { ErrorNotice } from "@/components/controls/notice";
import { PageHeader } from "@/components/controls/page-header";
import { Table } from "@/components/controls/table";
import { api } from "@/components/data/api";
import { useCan, useSession } from "@/components/data/session";
import { useLiveRefresh } from "@/components/data/use-live-refresh";
import { formatTime } from "@/components/format/time";
import { isOfRun } from "@/components/repl/queries";
import { formatBytes, nameSchema, type Workspace } from "@/lib/contract";
import { ReplsCard } from "./repls-card";
import { WORKSPACE_PARAMS, workspaceHref } from "./search-params";
import { WorkspaceBrowser } from "./workspace-browser";

function NameDialog({ onName, onClose }: { onName: (name: string) => void; onClose: () => void }): ReactNode {
  const [name, setName] = useState("");
  const [problem, setProblem] = useState<string>();
  const submit = (event: FormEvent): void => {
    event.preventDefault();
    const { data, error } = nameSchema.safeParse(name.trim());
    if (data) onName(data);
    else setProblem(error?.issues[0]?.message);
  };
  return (
    <Dialog title="New workspace" onClose={onClose}>
      <form onSubmit={submit} className="space-y-4">
        <Field label="Name" hint="Runs that name it get its files." error={problem}>
          <Input value={name} onChange={(event) => setName(event.target.value)} />
        </Field>
        <div className="flex justify-end gap-2">
          <Button onClick={onClose}>Cancel</Button>
          <Button variant="primary" type="submit">
            Open
          </Button>
        </div>
      </form>
    </Dialog>
  );
}

function WorkspaceTable({ workspaces }: { workspaces: Workspace[] }): ReactNode {
  return (
    <Table label="Workspaces">
      <thead>
        <tr>
          <th>Name</th>
          <th>Token</th>
          <th className="text-right">Files</th>
          <th className="text-right">Size</th>
          <th className="max-md:hidden">Last used</th>
          <th className="max-md:hidden">Expires</th>
        </tr>
      </thead>
      <tbody className="tabular-nums">
        {workspaces.map((workspace) => (
          <tr key={workspaceHref(workspace)}>
            <th scope="row">
              <Link href={workspaceHref(workspace)} className="link tap inline-flex items-center wrap-anywhere">
                {workspace.name}
              </Link>
            </th>
            <td className="wrap-anywhere">{workspace.caller}</td>
            <td className="text-right">{workspace.fileCount.toLocaleString("en")}</td>
            <td className="text-right whitespace-nowrap">{formatBytes(workspace.sizeBytes)}</td>
            <td className="text-muted max-md:hidden">{formatTime(workspace.usedAt)}</td>
            <td className="text-muted max-md:hidden">{formatTime(workspace.expiresAt)}</td>
          </tr>
        ))}
      </tbody>
    </Table>
  );
}

export function WorkspacesScreen(): ReactNode {
  const me = useSession().caller.name;
  const canRun = useCan("run");
  const [{ name, caller, folder }, setParams] = useQueryStates(WORKSPACE_PARAMS, { history: "push" });
  const [naming, setNaming] = useState(false);
  useLiveRefresh(["workspaces"], isOfRun);
  const { data: workspaces, error } = useQuery({
    queryKey: ["workspaces"],
    queryFn: ({ signal }) => api.listWorkspaces({ signal }),
    staleTime: 0,
  });
  const failure = <ErrorNotice title="The workspaces cannot be listed" error={error} />;
  if (!workspaces) return error ? failure : <Loading />;
  if (name) {
    const place = { name, caller: caller ?? me, folder };
    const workspace = workspaces.find((each) => each.name === name && each.caller === place.caller);
    return <WorkspaceBrowser place={place} workspace={workspace} onDeleted={() => void setParams(null)} />;
  }
  const open = (name: string): void => {
    setNaming(false);
    void setParams({ name, caller: me });
  };
  const create = canRun && (
    <Button icon={FolderPlus} onClick={() => setNaming(true)}>
      New workspace
    </Button>
  );
  return (
    <>
      <PageHeader title="Workspaces" actions={create}>
        What lasts from one run to the next: files in a workspace, and variables in a REPL.
      </PageHeader>
      {failure}
      <Card>
        {workspaces.length > 0 ? (
          <WorkspaceTable workspaces={workspaces} />
        ) : (
          <EmptyState icon={FolderOpen} title="There is no workspace yet">
            A run that names a workspace makes it. So does uploading a file to a new one.
          </EmptyState>
        )}
      </Card>
      <ReplsCard />
      {naming && <NameDialog onName={open} onClose={() => setNaming(false)} />}
    </>
  );
}
