import { useQuery } from "@tanstack/react-query";
import clsx from "clsx";
import { FolderOpen, Trash2, Upload } from "lucide-react";
import Link from "next/link";
import { Fragment, useRef, useState, type DragEvent, type ReactNode } from "react";
import { ActionError } from "@/components/controls/action-error";
import { Button } from "@/components/controls/button";
import { Card } from "@/components/controls/card";
import { ConfirmDialog } from "@/components/controls/confirm-dialog";
import { EmptyState } from "@/components/controls/empty-state";
import { Loading } from "@/components/controls/loading";
import { ErrorNotice } from "@/components/controls/notice";
import { PageHeader } from "@/components/controls/page-header";
import { api, queryClient } from "@/components/data/api";
import { useCan } from "@/components/data/session";
import { useAction } from "@/components/data/use-action";
import { formatTime } from "@/components/format/time";
import { formatBytes, formatSome, plural, type Workspace, type WorkspaceFile } from "@/lib/contract";
import { FileTable } from "./file-table";
import { workspaceHref, type Place } from "./search-params";

const refresh = (): Promise<void> => queryClient.invalidateQueries({ queryKey: ["workspaces"] });

function Breadcrumbs({ name, caller, folder }: Place): ReactNode {
  const names = folder?.split("/") ?? [];
  const crumbs = [
    { text: "Workspaces", href: "/workspaces" },
    { text: name, href: workspaceHref({ name, caller }) },
    ...names.map((text, index) => ({
      text,
      href: workspaceHref({ name, caller, folder: names.slice(0, index + 1).join("/") }),
    })),
  ];
  return (
    <nav aria-label="Folders" className="flex min-h-11 flex-wrap items-center gap-x-2 border-b px-4 wrap-anywhere">
      {crumbs.slice(0, -1).map(({ text, href }) => (
        <Fragment key={href}>
          <Link href={href} className="link tap flex items-center">
            {text}
          </Link>
          <span className="text-muted">/</span>
        </Fragment>
      ))}
      <span aria-current="page" className="font-semibold">
        {crumbs.at(-1)?.text}
      </span>
    </nav>
  );
}

interface WorkspaceBrowserProps {
  place: Place;
  /** Undefined until its first file makes it. */
  workspace: Workspace | undefined;
  onDeleted: () => void;
}

export function WorkspaceBrowser({ place, workspace, onDeleted }: WorkspaceBrowserProps): ReactNode {
  const { name, caller, folder } = place;
  const canChange = useCan("run");
  const picker = useRef<HTMLInputElement>(null);
  const [dropping, setDropping] = useState(false);
  const [doomed, setDoomed] = useState<WorkspaceFile | "workspace" | null>(null);
  const [replacing, setReplacing] = useState<File[] | null>(null);
  const { data: files = workspace ? undefined : [], error } = useQuery({
    queryKey: ["workspaces", name, caller, folder],
    queryFn: ({ signal }) => api.listFiles(name, { caller, under: folder ?? undefined, depth: 1 }, { signal }),
    enabled: workspace !== undefined,
    staleTime: 0,
  });

  const pathOf = (file: File): string => (folder ? `${folder}/${file.name}` : file.name);
  const upload = useAction(async (chosen: File[]) => {
    for (const file of chosen) {
      // A dropped folder looks like a file until it is read.
      await file
        .slice(0, 1)
        .arrayBuffer()
        .catch(() => Promise.reject(new Error(`${file.name} cannot be read. To copy a folder, use limitproof cp.`)));
      await api.putFile(name, pathOf(file), file, { caller }).finally(refresh);
    }
  });
  const taken = (chosen: File[]): string[] =>
    chosen.map(pathOf).filter((path) => files?.some((file) => file.path === path));
  const choose = (chosen: File[]): void => (taken(chosen).length > 0 ? setReplacing(chosen) : upload.run(chosen));
  const onDrag = (event: DragEvent): void => {
    if (!canChange || !event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    setDropping(event.type === "dragover");
    if (event.type === "drop") choose([...event.dataTransfer.files]);
  };
  const remove = async (): Promise<void> => {
    if (doomed === "workspace") await api.deleteWorkspace(name, { caller }).then(onDeleted);
    else if (doomed) await api.deleteFile(name, doomed.path, { caller });
    setDoomed(null);
    await refresh();
  };

  const actions = canChange && (
    <>
      {workspace && (
        <Button icon={Trash2} onClick={() => setDoomed("workspace")}>
          Delete workspace
        </Button>
      )}
      <Button variant="primary" icon={Upload} busy={upload.pending} onClick={() => picker.current?.click()}>
        Upload files
      </Button>
    </>
  );
  return (
    <>
      <PageHeader title={name} actions={actions}>
        {workspace
          ? `${plural(workspace.fileCount, "file")} · ${formatBytes(workspace.sizeBytes)} · belongs to ${caller} · expires ${formatTime(workspace.expiresAt)} if unused`
          : `${caller} has no workspace of this name. It may have expired.`}
      </PageHeader>
      <input
        ref={picker}
        type="file"
        multiple
        hidden
        aria-label="Files to upload"
        onChange={({ target }) => {
          choose([...(target.files ?? [])]);
          target.value = "";
        }}
      />
      <ActionError title="Not every file was uploaded" action={upload} />
      <ErrorNotice title="The files cannot be listed" error={error} />
      <div onDragOver={onDrag} onDragLeave={onDrag} onDrop={onDrag}>
        <Card className={clsx(dropping && "outline-2 outline-accent outline-dashed")}>
          <Breadcrumbs {...place} />
          {!files ? (
            !error && <Loading />
          ) : files.length > 0 ? (
            <FileTable place={place} files={files} onDelete={canChange ? setDoomed : undefined} />
          ) : (
            <EmptyState icon={FolderOpen} title="Nothing is here yet">
              {canChange
                ? "Drop files here, or upload them. A run that names this workspace finds them in its working folder."
                : "A run that names this workspace may put files here."}
            </EmptyState>
          )}
        </Card>
      </div>
      {doomed && (
        <ConfirmDialog
          verb="Delete"
          name={doomed === "workspace" ? name : doomed.path}
          act={remove}
          onClose={() => setDoomed(null)}
        >
          {doomed === "workspace" || doomed.type === "folder"
            ? "All that is in it goes too, for good."
            : "It cannot be brought back."}
        </ConfirmDialog>
      )}
      {replacing && (
        <ConfirmDialog
          verb="Replace"
          name={formatSome(taken(replacing))}
          act={() => (upload.run(replacing), setReplacing(null))}
          onClose={() => setReplacing(null)}
        >
          What the workspace has under the same name cannot be brought back.
        </ConfirmDialog>
      )}
    </>
  );
}
