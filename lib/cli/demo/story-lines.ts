import { tellStory, type EngineView, type Trace } from "../../contract";
import { readStory } from "../../proofs/read-story";
import { chainLines } from "../doctor/render-report";
import { fixLines, indent, paragraphs, type Paint } from "../doctor/text";
import { barLines, fullScale } from "./bars";
import { largeFigures } from "./large-figures";

export function storyLines(paint: Paint): string[] {
  const story = readStory();
  const { before, after } = story;
  const { provenance, missing, runaway, mended, limited, fix } = tellStory(story);
  const chain = ({ hosts }: EngineView): string[] => hosts.flatMap((host) => chainLines(host, paint));
  const bars = (trace: Trace): string[] =>
    barLines("cpu", trace, fullScale("cpu", before.engine.facts?.cpus ?? 1), paint);
  const chapter = ({ title, lines }: typeof missing, shown: string[]): string[] => [
    paint("bold", title),
    ...indent(paragraphs([lines, shown])),
  ];
  return paragraphs([
    [`${paint("bold", "Recorded on another host.")} ${provenance}`],
    chapter(missing, chain(before.engine)),
    chapter(runaway, bars(before.runaway)),
    chapter(mended, fixLines(fix, paint)),
    chapter(limited, bars(after.limited)),
    largeFigures("cpu", before.runaway, after.limited, paint),
  ]);
}
