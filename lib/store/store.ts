import { mkdirSync } from "node:fs";
import { join } from "node:path";
import type { Logger } from "../util/logger";
import { Coverage } from "./coverage";
import { DATABASE_FILE, emptyLog, openDatabase, type Database } from "./database";
import { DiskReserve } from "./disk-reserve";
import { ExecutionReader } from "./execution-reader";
import { fillColumns } from "./fill-columns";
import { lockFolder } from "./folder-lock";
import { History } from "./history";
import { OutputTrimmer } from "./output-trimmer";
import { Recorder } from "./recorder";

export interface Store {
  /** For building the other classes of lib/store. Nothing outside this folder queries it. */
  db: Database;
  recorder: Recorder;
  outputTrimmer: OutputTrimmer;
  reserve: DiskReserve;
  executions: ExecutionReader;
  history: History;
  coverage: Coverage;
  /** Rejects, once all is closed, if the result of an execution could not be stored. */
  close: () => Promise<void>;
}

export async function openStore(dataDir: string, log: Logger): Promise<Store> {
  mkdirSync(dataDir, { recursive: true, mode: 0o700 });
  const unlock = await lockFolder(dataDir);
  const db = await openDatabase(join(dataDir, DATABASE_FILE)).catch(async (error: unknown) => {
    await unlock();
    throw error;
  });
  const reserve = new DiskReserve(dataDir, log);
  const recorder = new Recorder(db, reserve, log);
  await fillColumns(db);
  await recorder.resume();
  return {
    db,
    recorder,
    outputTrimmer: new OutputTrimmer(db, recorder),
    reserve,
    executions: new ExecutionReader(db, recorder),
    history: new History(db),
    coverage: new Coverage(db),
    close: async () => {
      try {
        await recorder.close();
      } finally {
        reserve.close();
        // The driver would leave the newest commits in the log, and someone may copy the database's file alone.
        await emptyLog(db).catch((err: unknown) => log.warn({ err }, "cannot empty the database's log"));
        await db.$disconnect();
        await unlock();
      }
    },
  };
}
