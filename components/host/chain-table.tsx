import clsx from "clsx";
import { Check, CircleHelp, RotateCw, X, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { Badge } from "@/components/controls/badge";
import { Table } from "@/components/controls/table";
import type { Tone } from "@/components/controls/tone";
import { LIMITS, type Controller, type ControllerName, type Host } from "@/lib/contract";
import { essentialFirst, isEssential } from "./faults";

const STATUSES: Record<Controller["status"], { label: string; icon: LucideIcon }> = {
  available: { label: "Available", icon: Check },
  missing: { label: "Missing", icon: X },
  "restart-needed": { label: "Restart needed", icon: RotateCw },
  unknown: { label: "Unknown", icon: CircleHelp },
};

const OFF_THE_CHAIN: Partial<Record<ControllerName, string>> = {
  swap: "Part of the memory controller",
  seccomp: "Set by the engine, not handed down",
};

function toneOf(controller: Controller): Tone {
  return controller.status === "available" ? "good" : isEssential(controller) ? "bad" : "warn";
}

function LevelCell({ controller, level }: { controller: Controller; level: Host["chain"][number] }): ReactNode {
  if (level.name === controller.lostAt) {
    return (
      <Badge tone={toneOf(controller)} icon={X}>
        Lost here
      </Badge>
    );
  }
  if (level.controllers === null) return <span className="text-xs text-muted">unread</span>;
  if (!level.controllers.includes(controller.name)) return <span className="text-xs text-muted">absent</span>;
  return <Check role="img" aria-label="present" aria-hidden={false} className="size-4 text-good" />;
}

/** Each controller on its way from the kernel to a container. */
export function ChainTable({ host: { chain, controllers } }: { host: Host }): ReactNode {
  return (
    <Table label="Controllers">
      <thead>
        <tr className="align-top">
          <th>Limit</th>
          <th>Status</th>
          {chain.map(({ name, path }, index) => (
            <th key={name} title={path} className="font-mono max-sm:hidden">
              {name}
              {index < chain.length - 1 && <span aria-hidden> →</span>}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {essentialFirst(controllers).map((controller) => {
          const { name, status, limits, lostAt } = controller;
          return (
            <tr key={name} className="h-10 *:py-1">
              <th scope="row" className="whitespace-nowrap sm:w-64">
                {limits.map((limit) => LIMITS[limit].title).join(", ")}{" "}
                <span className="ml-1 font-mono text-xs font-normal text-muted max-sm:hidden">{name}</span>
              </th>
              <td>
                <Badge quiet tone={toneOf(controller)} icon={STATUSES[status].icon}>
                  {STATUSES[status].label}
                </Badge>
                {lostAt && <p className="pb-1 text-xs wrap-anywhere text-muted sm:hidden">Lost at {lostAt}</p>}
              </td>
              {OFF_THE_CHAIN[name] && chain.length > 0 ? (
                <td colSpan={chain.length} className="text-xs whitespace-nowrap text-muted max-sm:hidden">
                  {OFF_THE_CHAIN[name]}
                </td>
              ) : (
                chain.map((level) => (
                  <td key={level.name} className={clsx("max-sm:hidden", level.name === lostAt && "pl-1")}>
                    <LevelCell controller={controller} level={level} />
                  </td>
                ))
              )}
            </tr>
          );
        })}
      </tbody>
    </Table>
  );
}
