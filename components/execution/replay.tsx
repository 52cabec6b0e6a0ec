import { useMemo, useState, type ReactNode } from "react";
import { spanOf } from "@/lib/present/points";
import { Card } from "@/components/controls/card";
import type { ReplayData } from "@/components/data/use-replay";
import { HostsCard } from "@/components/egress/hosts-card";
import { formatOffset } from "@/components/format/time";
import { OutputCard } from "@/components/output/output-card";
import { paneHeight } from "@/components/output/pane-height";
import { ResultsCard } from "@/components/repl/results-card";
import { VerdictTable } from "@/components/verdicts/verdict-table";
import { Artifacts } from "./artifacts";
import { CodeCard } from "./code-card";
import { EventList } from "./event-list";
import { decisiveMs, momentsOf, verdictsBefore } from "./moments";
import { Player } from "./player";
import { RunCharts } from "./run-charts";
import { usePlayhead } from "./use-playhead";

/** Everything that the playhead drives. A live run is the same, pinned to its end. */
export function Replay({ replay }: { replay: ReplayData }): ReactNode {
  const { execution, events, samples } = replay;
  const live = execution.state !== "finished";
  const [openedLive] = useState(live);
  const moments = useMemo(() => momentsOf(events), [events]);
  const decisive = useMemo(() => (openedLive ? null : decisiveMs(replay)), [openedLive, replay]);
  const playhead = usePlayhead(spanOf(execution, samples, events), decisive ?? Infinity);
  const { ms, endMs, atEnd, seek } = playhead;

  const source = execution.request.code ?? execution.request.command?.join(" ");
  const height = useMemo(() => paneHeight(events, source), [events, source]);
  const changes = useMemo(() => events.filter(({ type }) => type === "verdict"), [events]);
  const passed = changes.filter(({ offsetMs }) => offsetMs <= ms).length;
  const verdicts = useMemo(
    () => verdictsBefore(execution.verdicts, changes.slice(passed)),
    [execution.verdicts, changes, passed],
  );
  return (
    <div className="flex flex-col gap-4">
      <Player playhead={playhead} moments={moments} live={live} />
      <RunCharts replay={replay} moments={moments} playhead={playhead} />
      <div className="grid gap-4 lg:grid-cols-2">
        <OutputCard replay={replay} height={height} untilMs={atEnd ? Infinity : ms} onShowAll={() => seek(Infinity)} />
        <CodeCard execution={execution} height={height} />
      </div>
      <ResultsCard events={events} untilMs={atEnd ? Infinity : ms} />
      <HostsCard execution={execution} events={events} playhead={playhead} />
      <EventList moments={moments} playhead={playhead} />
      <Artifacts execution={execution} />
      <Card
        title="Limits"
        note={
          atEnd ? (live ? "Checked again as it runs" : "At the end") : `As they stood at ${formatOffset(ms, endMs)}`
        }
      >
        <VerdictTable verdicts={verdicts} />
      </Card>
    </div>
  );
}
