import type { Database } from "./database";
import type { Recorder } from "./recorder";
import type { Recording } from "./recording";

/** Removes the start of an observed container's stored output, so that what stays of a long log is its end. */
export class OutputTrimmer {
  constructor(
    private readonly db: Database,
    private readonly recorder: Recorder,
  ) {}

  /** Keeps the newest output events that fit in `maxBytes`, and says whether any was removed. */
  async keepLast(recording: Recording, maxBytes: number): Promise<boolean> {
    const { id } = recording.execution;
    await this.recorder.flush([recording]);
    // The text of bytes that are not UTF-8 is longer than they are, so their base64 is measured instead.
    const removed = await this.db.$executeRaw`
      DELETE FROM Event WHERE executionId = ${id} AND type = 'output' AND seq <= (
        SELECT max(seq) FROM (
          SELECT seq, sum(coalesce(length(rtrim(json ->> 'base64', '=')) * 3 / 4, octet_length(json ->> 'text')))
            OVER (ORDER BY seq DESC) AS bytes
          FROM Event WHERE executionId = ${id} AND type = 'output'
        ) WHERE bytes > ${maxBytes})`;
    return removed > 0;
  }
}
