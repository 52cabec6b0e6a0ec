import { createWriteStream } from "node:fs";
import { lstat, rename, rm } from "node:fs/promises";
import { extname } from "node:path";
import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { Option, type Command } from "commander";
import { ApiError, type Client, type ExportFormat } from "../../client";
import { LimitproofError } from "../../contract";
import { reveal } from "../../reports/reveal";
import { onFile } from "../../util/on-file";
import { addFilterOptions, FILTER_FLAGS, filterOf, type FilterFlags } from "../remote/history-filter";
import { remoteCommand, withServer, type RemoteFlags } from "../remote/remote-command";

interface ExportFlags extends RemoteFlags, FilterFlags {
  format?: ExportFormat;
  output?: string;
}

const FORMATS: ExportFormat[] = ["jsonl", "csv", "html"];

const EXAMPLES = `
Examples:
  limitproof export --since 7d --output week.html
  limitproof export --assurance flagged | limitproof verify -`;

export function exportCommand(): Command {
  const command = remoteCommand("export", "write history, or one execution, with its evidence")
    .argument("[id]", "one execution, as an HTML report or a line of JSON")
    .addOption(new Option("--format <FORMAT>", "by default from the output's name, or else jsonl").choices(FORMATS))
    .addOption(new Option("--json", "the same as --format jsonl").conflicts("format"))
    .option("-o, --output <FILE>", "instead of standard output")
    .addHelpText("after", EXAMPLES);
  return addFilterOptions(command).action((id: string | undefined, flags: ExportFlags) =>
    withServer(
      { data: flags.data },
      async ({ client }) => {
        const text = await fetchExport(client, id, flags);
        await (flags.output === undefined ? print(text) : save(text, flags.output));
      },
      { flags: FILTER_FLAGS },
    ),
  );
}

async function fetchExport(client: Client, id: string | undefined, flags: ExportFlags): Promise<Readable> {
  const byName = FORMATS.find((format) => extname(flags.output ?? "").toLowerCase() === `.${format}`);
  const format = flags.json ? "jsonl" : (flags.format ?? byName ?? "jsonl");
  const filter = filterOf(flags);
  if (id === undefined) return Readable.from(textOf(await client.exportExecutions(format, filter)));
  if (format === "csv" || Object.values(filter).some((value) => value !== undefined)) {
    throw new LimitproofError("invalid-request", "Filters and csv are for many executions; leave them out, or the id");
  }
  if (format === "html") return Readable.from(textOf(await client.getReport(id)));
  // The export of an unknown id would be empty, and not an error.
  await client.getExecution(id);
  return Readable.from(textOf(await client.exportExecutions(format, { id })));
}

async function* textOf({ body }: Response): AsyncGenerator<string> {
  try {
    // A CSV's byte order mark is what makes a spreadsheet read it as UTF-8.
    if (body) yield* body.pipeThrough(new TextDecoderStream("utf-8", { ignoreBOM: true }));
  } catch (error) {
    throw new ApiError("unreachable", "The export was cut short, and is not whole; try again", null, { cause: error });
  }
}

async function print(text: Readable): Promise<void> {
  const source = process.stdout.isTTY ? text.map(reveal) : text;
  await onFile("standard output", () =>
    pipeline(source, process.stdout).catch((error: NodeJS.ErrnoException) => {
      if (error.code !== "EPIPE") throw error;
    }),
  );
}

/** The file appears only once it is whole. */
async function save(text: Readable, file: string): Promise<void> {
  await onFile(`--output ${file}`, async () => {
    // A link, a device or a pipe is written to, never replaced.
    if ((await lstat(file).catch(() => null))?.isFile() === false) return pipeline(text, createWriteStream(file));
    const draft = `${file}.${process.pid}.part`;
    try {
      await pipeline(text, createWriteStream(draft, { flags: "wx" }));
      await rename(draft, file);
    } finally {
      await rm(draft, { force: true });
    }
  });
}
