import { RotateCw } from "lucide-react";
import { useState, type ReactNode } from "react";
import { ActionError } from "@/components/controls/action-error";
import { Button } from "@/components/controls/button";
import { Card } from "@/components/controls/card";
import { Facts } from "@/components/controls/facts";
import { Field, Select } from "@/components/controls/field";
import { api } from "@/components/data/api";
import { useCan } from "@/components/data/session";
import { useAction } from "@/components/data/use-action";
import { formatTime } from "@/components/format/time";
import { ProofsCard } from "@/components/proofs/proofs-card";
import { factsOn, formatBytes, type EngineView, type Host } from "@/lib/contract";
import { ChainTable } from "./chain-table";
import { Diagnosis } from "./diagnosis";
import { engineFacts } from "./engine-facts";
import { faultsOf } from "./faults";
import { UnreachableNotice } from "./unreachable-notice";

const READ_FROM: Record<Host["readFrom"], string> = {
  host: "read from the host",
  inside: "read from inside a container",
  engine: "as the engine tells it",
};

function FactsCard({ engine, host }: { engine: EngineView; host: Host | undefined }): ReactNode {
  const { facts } = engine;
  if (!facts) return null;
  const swapBytes = host?.swapBytes ?? null;
  return (
    <Card title="About this engine" note={<span className="font-mono wrap-anywhere">{engine.url}</span>}>
      <Facts
        className="p-4 lg:grid-cols-4"
        items={{
          ...engineFacts(host ? factsOn(facts, host) : facts),
          Swap: swapBytes === null ? null : swapBytes === 0 ? "None" : formatBytes(swapBytes),
          "Also named": engine.aliases.join(", ") || null,
          "Warm sandboxes": engine.idleSandboxes,
          Runtimes: facts.runtimes.map((name) => (
            <p key={name} title={name} className="truncate">
              {name}
            </p>
          )),
        }}
      />
      {facts.warnings.length > 0 && (
        <div className="border-t p-4 text-xs">
          <h3 className="text-muted">The engine&apos;s own warnings</h3>
          <ul className="mt-1 space-y-1 font-mono wrap-anywhere">
            {facts.warnings.map((warning, index) => (
              <li key={index}>{warning}</li>
            ))}
          </ul>
        </div>
      )}
    </Card>
  );
}

export function EngineSection({ engine }: { engine: EngineView }): ReactNode {
  const recheck = useAction(() => api.recheckEngine(engine.name));
  const recheckButton = useCan("admin") && (
    <Button small icon={RotateCw} busy={recheck.pending} onClick={() => recheck.run()}>
      Check again
    </Button>
  );
  const { hosts } = engine;
  const [chosen, choose] = useState(() => hosts.find((each) => faultsOf(each).length > 0)?.name);
  const host = hosts.find(({ name }) => name === chosen) ?? hosts[0];
  // What is true of one host among several is not true of the engine.
  const subject = hosts.length > 1 ? "host" : "engine";
  return (
    <section aria-label={`Engine ${engine.name}`} className="flex flex-col gap-4">
      {subject === "host" && (
        <Field label="Host" className="sm:max-w-xs">
          <Select value={host?.name} onChange={({ target }) => choose(target.value)}>
            {hosts.map(({ name }) => (
              <option key={name}>{name}</option>
            ))}
          </Select>
        </Field>
      )}
      {engine.reachable ? host && <Diagnosis host={host} subject={subject} /> : <UnreachableNotice engine={engine} />}
      <ActionError title="The engine could not be checked" action={recheck} />
      {engine.reachable && host && (
        <Card
          title="What reaches a container"
          note={`Checked at ${formatTime(host.checkedAt)}, ${READ_FROM[host.readFrom]}`}
          actions={recheckButton}
        >
          <ChainTable host={host} />
          <p className="border-t px-4 py-2.5 text-xs text-muted">
            A limit needs a kernel feature, its controller, which each level must hand on to the next.
          </p>
        </Card>
      )}
      {!engine.reachable && <p className="text-muted">limitproof keeps trying, and picks it up when it answers.</p>}
      <ProofsCard engine={engine} host={host} />
      <FactsCard engine={engine} host={host} />
    </section>
  );
}
