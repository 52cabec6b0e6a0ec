import { useQuery } from "@tanstack/react-query";
import { Film } from "lucide-react";
import type { ReactNode } from "react";
import { ChartGroup } from "@/components/charts/chart-group";
import { Card } from "@/components/controls/card";
import { Loading } from "@/components/controls/loading";
import { ErrorNotice, Notice } from "@/components/controls/notice";
import { api } from "@/components/data/api";
import { ChainTable } from "@/components/host/chain-table";
import { FixBlock } from "@/components/verdicts/fix-block";
import { type Story } from "@/lib/contract";
import { tellStory } from "@/lib/present/tell-story";
import { FigureCard } from "./figure-card";
import { SharedChart } from "./shared-chart";

function Chapter({ title, lines, children }: { title: string; lines: string[]; children?: ReactNode }): ReactNode {
  return (
    <Card title={title}>
      <div className="space-y-1 px-4 py-3 wrap-anywhere">
        {lines.map((line) => (
          <p key={line}>{line}</p>
        ))}
      </div>
      {children && <div className="border-t">{children}</div>}
    </Card>
  );
}

function Chapters({ story }: { story: Story }): ReactNode {
  const { before, after } = story;
  const { provenance, missing, runaway, mended, limited, fix } = tellStory(story);
  return (
    <ChartGroup className="flex flex-col gap-4">
      <Notice tone="info" icon={Film} title="Recorded on another host">
        <p>{provenance}</p>
      </Notice>
      <div className="grid grid-cols-2 gap-x-3 sm:gap-x-4">
        <FigureCard side="a" focus="cpu" trace={before.runaway} recorded />
        <FigureCard side="b" focus="cpu" trace={after.limited} recorded />
      </div>
      <SharedChart metric="cpu" a={before.runaway} b={after.limited} height={260} />
      <Chapter {...missing}>{before.engine.hosts[0] && <ChainTable host={before.engine.hosts[0]} />}</Chapter>
      <Chapter {...runaway} />
      <Chapter {...mended}>
        <div className="p-4">
          <FixBlock fix={fix} />
        </div>
      </Chapter>
      <Chapter {...limited}>{after.engine.hosts[0] && <ChainTable host={after.engine.hosts[0]} />}</Chapter>
    </ChartGroup>
  );
}

export function RecordedStory(): ReactNode {
  const { data: story, error } = useQuery({
    queryKey: ["recorded-demo"],
    queryFn: ({ signal }) => api.getRecordedDemo({ signal }),
    staleTime: Infinity,
  });
  if (story) return <Chapters story={story} />;
  return error ? <ErrorNotice title="The replay could not be read" error={error} /> : <Loading />;
}
