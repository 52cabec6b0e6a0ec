import { commandLine } from "../contract";
import { sha256 } from "../util/sha256";
import type { Database } from "./database";
import { Prisma } from "./generated/client";
import type { NewExecution, Recording, Unwritten } from "./recording";
import { changingColumns, packDocument } from "./rows";
import { encodeSamples } from "./sample-codec";

type Write = Prisma.PrismaPromise<unknown>;

export function insertWrites(
  db: Database,
  { execution, code, stdin, stdinEncoding, idempotency }: NewExecution,
): Write[] {
  const { id: executionId, kind, engine, caller, createdAt, finishedAt, request } = execution;
  const text = code ?? commandLine(request.command ?? []);
  const sourceSha256 = execution.codeSha256 ?? sha256(text);
  // SQL, so that the rows can name each other's new keys within one batch.
  const row = {
    ...changingColumns(execution),
    id: executionId,
    kind,
    engine,
    caller,
    createdAt: new Date(createdAt),
    finishedAt: finishedAt && new Date(finishedAt),
    idempotencyKey: idempotency?.key ?? null,
    requestDigest: idempotency?.digest ?? null,
    sourceId: Prisma.sql`(SELECT id FROM Source WHERE sha256 = ${sourceSha256})`,
  };
  const labels = Object.entries(request.labels).map(
    ([name, value]) => Prisma.sql`((SELECT seq FROM Execution WHERE id = ${executionId}), ${name}, ${value})`,
  );

  const writes: Write[] = [
    db.$executeRaw`INSERT OR IGNORE INTO Source (sha256, text) VALUES (${sourceSha256}, ${text})`,
    db.$executeRaw`INSERT INTO Execution (${Prisma.raw(Object.keys(row).join())}) VALUES (${Prisma.join(Object.values(row))})`,
    db.document.createMany({ data: { executionId, json: packDocument(execution) } }),
  ];
  if (labels.length > 0) {
    writes.push(db.$executeRaw`INSERT INTO Label (executionSeq, name, value) VALUES ${Prisma.join(labels)}`);
  }
  if (stdin !== "") {
    writes.push(db.stdin.createMany({ data: { executionId, encoding: stdinEncoding, content: Buffer.from(stdin) } }));
  }
  return writes;
}

export function updateWrites(db: Database, batch: [Recording, Unwritten][]): Write[] {
  const writes: Write[] = [];
  const events: Prisma.EventCreateManyInput[] = [];
  const chunks: Prisma.SampleChunkCreateManyInput[] = [];

  for (const [recording, { insert, document, samples, artifacts, ...unwritten }] of batch) {
    const executionId = recording.execution.id;
    if (insert) writes.push(...insertWrites(db, insert));
    if (document) {
      writes.push(
        db.execution.updateMany({ where: { id: executionId }, data: changingColumns(document) }),
        db.document.updateMany({ where: { executionId }, data: { json: packDocument(document) } }),
      );
    }
    for (const { data, ...event } of unwritten.events)
      events.push({ executionId, ...event, json: JSON.stringify(data) });
    const last = samples.at(-1);
    if (last)
      chunks.push({ executionId, seq: ++recording.lastChunkSeq, lastAt: last.at, json: encodeSamples(samples) });
    for (const { path, content } of artifacts) {
      writes.push(db.artifact.createMany({ data: { executionId, path, content: new Uint8Array(content) } }));
    }
  }
  if (events.length > 0) writes.push(db.event.createMany({ data: events }));
  if (chunks.length > 0) writes.push(db.sampleChunk.createMany({ data: chunks }));
  return writes;
}
