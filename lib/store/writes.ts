import { commandLine, type ExecutionSummary } from "../contract";
import { sha256 } from "../util/sha256";
import { Prisma } from "./generated/client";
import { indexOutputWrites } from "./output-search";
import type { NewExecution, Recording, Unwritten } from "./recording";
import { changingColumns, packDocument } from "./rows";
import { encodeSamples } from "./sample-codec";

// These are SQL because Prisma compiles each new shape of batch, at more cost than the write, and keeps the plan.

/** SQLite takes 32,766 values in a statement. */
const ROWS_A_STATEMENT = 1000;

function insert<Row extends object>(table: Prisma.ModelName, rows: Row[]): Prisma.Sql[] {
  const head = Prisma.raw(`INSERT INTO ${table} (${Object.keys(rows[0] ?? {}).join()}) VALUES`);
  return Array.from({ length: Math.ceil(rows.length / ROWS_A_STATEMENT) }, (_, index) => {
    const share = rows.slice(index * ROWS_A_STATEMENT, (index + 1) * ROWS_A_STATEMENT);
    return Prisma.sql`${head} ${Prisma.join(share.map((row) => Prisma.sql`(${Prisma.join(Object.values(row))})`))}`;
  });
}

/** A command is searched both as it would be typed and as a list shows it, without quotes. */
function searchedCommand(command: readonly string[] | null): string {
  return [...new Set([commandLine(command ?? []), command?.join(" ") ?? ""])].join("\n");
}

/** Moves a stored command to the text by which it is searched now. */
export function commandWrites({ id, codeSha256, request: { command } }: ExecutionSummary): Prisma.Sql[] {
  const [before, text] = [commandLine(command ?? []), searchedCommand(command)];
  if (codeSha256 !== null || before === text) return [];
  return [
    Prisma.sql`INSERT OR IGNORE INTO Source (sha256, text) VALUES (${sha256(text)}, ${text})`,
    Prisma.sql`UPDATE Execution SET sourceId = (SELECT id FROM Source WHERE sha256 = ${sha256(text)}) WHERE id = ${id}`,
    Prisma.sql`DELETE FROM Source WHERE sha256 = ${sha256(before)}
      AND NOT EXISTS (SELECT 1 FROM Execution WHERE sourceId = Source.id)`,
  ];
}

export function insertWrites({ execution, code, stdin, stdinEncoding, idempotency }: NewExecution): Prisma.Sql[] {
  const { id: executionId, kind, engine, caller, createdAt, request } = execution;
  const text = code ?? searchedCommand(request.command);
  const sourceSha256 = execution.codeSha256 ?? sha256(text);
  const row = {
    ...changingColumns(execution),
    id: executionId,
    kind,
    engine,
    caller,
    createdAt: new Date(createdAt),
    idempotencyKey: idempotency?.key ?? null,
    requestDigest: idempotency?.digest ?? null,
    sourceId: Prisma.sql`(SELECT id FROM Source WHERE sha256 = ${sourceSha256})`,
  };
  const executionSeq = Prisma.sql`(SELECT seq FROM Execution WHERE id = ${executionId})`;
  const labels = Object.entries(request.labels).map(([name, value]) => ({ executionSeq, name, value }));
  const stdins = stdin === "" ? [] : [{ executionId, encoding: stdinEncoding, content: Buffer.from(stdin) }];
  return [
    Prisma.sql`INSERT OR IGNORE INTO Source (sha256, text) VALUES (${sourceSha256}, ${text})`,
    ...insert("Execution", [row]),
    ...insert<Prisma.DocumentCreateManyInput>("Document", [{ executionId, json: packDocument(execution) }]),
    ...insert("Label", labels),
    ...insert<Prisma.StdinCreateManyInput>("Stdin", stdins),
  ];
}

export function columnsWrite(execution: ExecutionSummary): Prisma.Sql {
  const changes = Object.entries(changingColumns(execution)).map(
    ([name, value]) => Prisma.sql`${Prisma.raw(name)} = ${value}`,
  );
  return Prisma.sql`UPDATE Execution SET ${Prisma.join(changes)} WHERE id = ${execution.id}`;
}

export function updateWrites(batch: [Recording, Unwritten][]): Prisma.Sql[] {
  const writes: Prisma.Sql[] = [];
  const events: Prisma.EventCreateManyInput[] = [];
  const chunks: Prisma.SampleChunkCreateManyInput[] = [];

  for (const [recording, { document, samples, ...unwritten }] of batch) {
    const executionId = recording.execution.id;
    if (unwritten.insert) writes.push(...insertWrites(unwritten.insert));
    if (document) {
      writes.push(
        columnsWrite(document),
        Prisma.sql`UPDATE Document SET json = ${packDocument(document)} WHERE executionId = ${executionId}`,
      );
    }
    for (const { seq, offsetMs, type, data } of unwritten.events) {
      events.push({ executionId, seq, offsetMs, type, json: JSON.stringify(data) });
    }
    const last = samples.at(-1);
    if (last) {
      const lastAt = new Date(last.at);
      chunks.push({ executionId, seq: ++recording.lastChunkSeq, lastAt, json: encodeSamples(samples) });
    }
    const artifacts = unwritten.artifacts.map(({ path, content }) => ({ executionId, path, content }));
    writes.push(...insert("Artifact", artifacts));
  }
  const finished = batch.flatMap(([, { document }]) => (document?.state === "finished" ? document.id : []));
  return [...writes, ...insert("Event", events), ...insert("SampleChunk", chunks), ...indexOutputWrites(finished)];
}
