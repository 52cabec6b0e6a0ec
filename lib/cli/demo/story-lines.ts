import { type EngineView, type Trace } from "../../contract";
import { tellStory } from "../../present/tell-story";
import { readStory } from "../../proofs/read-story";
import { chainLines } from "../doctor/render-report";
import { fixLines } from "../terminal/fix-lines";
import { indent, paragraphs } from "../terminal/lines";
import { paint } from "../terminal/paint";
import { barLines, fullScale } from "./bars";
import { largeFigures } from "./large-figures";

export function storyLines(): string[] {
  const story = readStory();
  const { before, after } = story;
  const { provenance, missing, runaway, mended, limited, fix } = tellStory(story);
  const chain = ({ hosts }: EngineView): string[] => hosts.flatMap((host) => chainLines(host));
  const bars = (trace: Trace): string[] => barLines("cpu", trace, fullScale("cpu", before.engine.facts?.cpus ?? 1));
  const chapter = ({ title, lines }: typeof missing, shown: string[]): string[] => [
    paint("bold", title),
    ...indent(paragraphs([lines, shown])),
  ];
  return paragraphs([
    [`${paint("bold", "Recorded on another host.")} ${provenance}`],
    chapter(missing, chain(before.engine)),
    chapter(runaway, bars(before.runaway)),
    chapter(mended, fixLines(fix)),
    chapter(limited, bars(after.limited)),
    largeFigures("cpu", before.runaway, after.limited),
  ]);
}
