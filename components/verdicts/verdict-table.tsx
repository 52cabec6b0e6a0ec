import clsx from "clsx";
import { ChevronRight } from "lucide-react";
import { memo, useState, type ReactNode } from "react";
import { Table } from "@/components/controls/table";
import { everFailed, formatReading, LIMITS, type Verdict } from "@/lib/contract";
import { formatAsks } from "@/lib/present/verdict-words";
import { EvidenceList } from "./evidence-list";
import { FixBlock } from "./fix-block";
import { StatusBadge } from "./status-badge";

const READINGS = {
  asked: { title: "Asked", hint: "what was wanted" },
  recorded: { title: "Recorded", hint: "what the engine says" },
  effective: { title: "Effective", hint: "what the kernel holds" },
} as const;
const READING_NAMES = ["asked", "recorded", "effective"] as const;

function rank(verdict: Verdict): number {
  return everFailed(verdict) ? 0 : verdict.status === "unverified" ? 1 : verdict.status === "enforced" ? 2 : 3;
}

function readingText(verdict: Verdict, name: keyof typeof READINGS): string {
  return name === "asked" ? (formatAsks(verdict) ?? "–") : formatReading(verdict.limit, verdict[name]);
}

function VerdictRow({ verdict }: { verdict: Verdict }): ReactNode {
  const [open, setOpen] = useState(false);
  return (
    <>
      <tr className={clsx("align-baseline", verdict.flagged && "bg-bad-soft")}>
        <th scope="row">
          <button
            type="button"
            aria-expanded={open}
            onClick={() => setOpen(!open)}
            className="tap relative -my-1 max-sm:-my-2 rounded-sm py-1 pl-5 text-left hover:text-accent md:whitespace-nowrap"
          >
            <ChevronRight
              className={clsx("absolute top-1/2 left-0 -translate-y-1/2 size-4 text-muted", open && "rotate-90")}
            />
            {LIMITS[verdict.limit].title}
          </button>
        </th>
        <td className="py-1.5 align-top">
          <StatusBadge verdict={verdict} />
          {verdict.everNotEnforced && verdict.status !== "not-enforced" && (
            <p className="text-xs font-medium text-bad">Was not enforced earlier</p>
          )}
        </td>
        {READING_NAMES.map((name) => (
          <td
            key={name}
            className={clsx(
              "min-w-28 tabular-nums max-md:hidden",
              name === "effective" && verdict.flagged && "font-medium text-bad",
              verdict[name].kind !== "value" && !verdict.flagged && "text-muted",
            )}
          >
            {readingText(verdict, name)}
          </td>
        ))}
        <td className={clsx("w-2/5 wrap-anywhere max-lg:hidden", !verdict.flagged && "text-muted")}>
          {verdict.summary.replace(/^Not set\. /, "")}
        </td>
      </tr>
      {open && (
        <tr className="bg-page">
          <td colSpan={6} className="max-w-0">
            <div className="space-y-3 py-2 wrap-anywhere md:pl-5">
              <p className="lg:hidden">{verdict.summary}</p>
              <p className="text-muted md:hidden">
                {READING_NAMES.map((name) => `${READINGS[name].title}: ${readingText(verdict, name)}`).join(" · ")}
              </p>
              {verdict.cause && <p>{verdict.cause.message}</p>}
              <FixBlock fix={verdict.fix} />
              <EvidenceList evidence={verdict.evidence} />
            </div>
          </td>
        </tr>
      )}
    </>
  );
}

/** Flagged limits first. A row opens on its cause, its fix and its raw evidence. */
export const VerdictTable = memo(function VerdictTable({ verdicts }: { verdicts: readonly Verdict[] }): ReactNode {
  return (
    <Table label="Verdicts">
      <thead>
        <tr className="align-top">
          <th>Limit</th>
          <th>Verdict</th>
          {Object.values(READINGS).map(({ title, hint }) => (
            <th key={title} className="max-md:hidden">
              {title}
              <span className="block font-normal">{hint}</span>
            </th>
          ))}
          <th className="max-lg:hidden">What it means</th>
        </tr>
      </thead>
      <tbody>
        {verdicts
          .toSorted((a, b) => rank(a) - rank(b))
          .map((verdict) => (
            <VerdictRow key={verdict.limit} verdict={verdict} />
          ))}
      </tbody>
    </Table>
  );
});
