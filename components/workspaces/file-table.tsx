import { File, Folder, Link2, Trash2 } from "lucide-react";
import Link from "next/link";
import { useQueryState } from "nuqs";
import { useMemo, type ReactNode } from "react";
import { Button } from "@/components/controls/button";
import { api } from "@/components/data/api";
import { fileLink } from "@/components/data/sign-in";
import { formatTime } from "@/components/format/time";
import type { Column } from "@/components/table/column";
import { DataTable } from "@/components/table/data-table";
import { parseAsSort } from "@/components/table/sort";
import { formatBytes, type WorkspaceFile } from "@/lib/contract";
import { workspaceHref, type Place } from "./search-params";

const ICONS = { file: File, folder: Folder, link: Link2 };
const pathOf = ({ path }: WorkspaceFile): string => path;

function Name({
  file: { path, type, target },
  name,
  caller,
}: { file: WorkspaceFile } & Omit<Place, "folder">): ReactNode {
  const [Icon, base] = [ICONS[type], path.slice(path.lastIndexOf("/") + 1)];
  const look = "link tap flex min-w-0 items-center break-all";
  return (
    <div className="flex items-center gap-2.5">
      <Icon role="img" aria-label={type} className="size-4 shrink-0 text-muted" />
      {type === "folder" ? (
        <Link href={workspaceHref({ name, caller, folder: path })} className={look}>
          {base}
        </Link>
      ) : type === "file" ? (
        <a href={fileLink(api.fileUrl(name, path, { caller }))} download className={look}>
          {base}
        </a>
      ) : (
        <span className="min-w-0 break-all">
          {base} <span className="text-muted">→ {target}</span>
        </span>
      )}
    </div>
  );
}

interface FileTableProps {
  place: Place;
  files: WorkspaceFile[];
  /** Without it, nothing can be deleted. */
  onDelete?: (file: WorkspaceFile) => void;
}

export function FileTable({ place: { name, caller, folder }, files, onDelete }: FileTableProps): ReactNode {
  const [sort, onSort] = useQueryState("sort", parseAsSort);
  const columns = useMemo((): Column<WorkspaceFile>[] => {
    const figure = (text: string): ReactNode => (
      <span className="whitespace-nowrap text-muted tabular-nums">{text}</span>
    );
    const sizeOf = ({ type, sizeBytes }: WorkspaceFile): number | null => (type === "file" ? sizeBytes : null);
    const remove = (file: WorkspaceFile): ReactNode => (
      <Button small variant="ghost" icon={Trash2} aria-label={`Delete ${file.path}`} onClick={() => onDelete?.(file)} />
    );
    return [
      {
        id: "name",
        header: "Name",
        width: "minmax(0,1fr)",
        sortBy: pathOf,
        cell: (file) => <Name {...{ file, name, caller }} />,
      },
      {
        id: "size",
        header: "Size",
        width: "4.5rem",
        sortBy: sizeOf,
        descending: true,
        cell: (file) => figure(file.type === "file" ? formatBytes(file.sizeBytes) : ""),
      },
      { id: "mode", header: "Mode", width: "3rem", hideBelow: "md", cell: ({ mode }) => figure(mode) },
      {
        id: "modified",
        header: "Modified",
        width: "11rem",
        hideBelow: "md",
        sortBy: ({ modifiedAt }) => modifiedAt,
        descending: true,
        cell: ({ modifiedAt }) => figure(formatTime(modifiedAt)),
      },
      ...(onDelete ? [{ id: "delete", header: "Delete", width: "2.75rem", cell: remove }] : []),
    ];
  }, [name, caller, onDelete]);
  const rows = useMemo(
    () => files.toSorted((a, b) => Number(b.type === "folder") - Number(a.type === "folder")),
    [files],
  );
  return (
    <DataTable
      label="Files"
      columns={columns}
      rows={rows}
      rowId={pathOf}
      rowPx={49}
      sorting={{ sort, onSort }}
      view={`${folder} ${files.length}`}
    />
  );
}
