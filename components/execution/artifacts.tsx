import { File } from "lucide-react";
import Image from "next/image";
import { memo, useState, type ReactNode } from "react";
import { Card } from "@/components/controls/card";
import { api } from "@/components/data/api";
import { fileLink } from "@/components/data/sign-in";
import { formatBytes, type ExecutionSummary } from "@/lib/contract";

/** The formats that the server lets a browser draw. */
const IMAGE = /\.(png|jpe?g|gif|webp)$/i;

function Picture({ href, path }: { href: string; path: string }): ReactNode {
  const [broken, setBroken] = useState(false);
  if (broken) return null;
  return (
    <figure className="min-w-0">
      <div className="relative aspect-4/3 overflow-clip rounded-lg border bg-[#fff]">
        <Image src={href} alt={path} fill unoptimized className="object-scale-down" onError={() => setBroken(true)} />
      </div>
      <figcaption aria-hidden className="mt-1.5 truncate font-mono text-xs text-muted">
        {path}
      </figcaption>
    </figure>
  );
}

export const Artifacts = memo(function Artifacts({ execution }: { execution: ExecutionSummary }): ReactNode {
  const { id, artifacts, artifactsOmitted } = execution;
  if (artifacts.length === 0 && !artifactsOmitted) return null;
  return (
    <Card title="Files" note="Made or changed by the program">
      {artifactsOmitted && (
        <p className="border-b px-4 py-3 wrap-anywhere text-warn last:border-0">{artifactsOmitted.message}</p>
      )}
      <div className="grid grid-cols-[repeat(auto-fill,minmax(min(20rem,100%),1fr))] gap-4 border-b p-4 empty:hidden">
        {artifacts
          .filter(({ path }) => IMAGE.test(path))
          .map(({ path }) => (
            <Picture key={path} href={fileLink(api.artifactUrl(id, path))} path={path} />
          ))}
      </div>
      <ul className="max-h-72 divide-y overflow-y-auto">
        {artifacts.map(({ path, sizeBytes, sha256 }) => (
          <li key={path} className="flex items-center gap-3 px-4 py-2">
            <File className="size-4 shrink-0 text-muted" />
            <a href={fileLink(api.artifactUrl(id, path))} download className="link truncate">
              {path}
            </a>
            <span className="ml-auto font-mono text-xs text-muted max-sm:hidden" title={`SHA-256 ${sha256}`}>
              {sha256.slice(0, 12)}
            </span>
            <span className="w-20 shrink-0 text-right text-muted tabular-nums max-sm:ml-auto">
              {formatBytes(sizeBytes)}
            </span>
          </li>
        ))}
      </ul>
    </Card>
  );
});
