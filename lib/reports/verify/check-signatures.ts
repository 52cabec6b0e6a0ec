import { plural, type Signature } from "../../contract";
import { signatureHolds } from "../signature";
import type { SavedExecution } from "./check-execution";

interface SeenExport<Place> {
  indexes: Set<number>;
  /** Known once its last record has been seen. */
  length: number | null;
  lastSeen: Place;
}

/** Checks the signature of each record of a file, and then that every signed export in the file is whole. */
export class SignatureCheck<Place> {
  readonly keys = new Set<string>();
  unsigned = 0;
  private readonly exports = new Map<string, SeenExport<Place>>();

  /** With `requiredKey`, a record that any other key signed, or none, is a fault. */
  constructor(private readonly requiredKey?: string) {}

  /** What is wrong with one record's signature, or null. `record` is as the file has it. */
  faultOf(record: object, { signature, exportedBy, formatVersion }: SavedExecution, place: Place): string | null {
    if (!signature) {
      this.unsigned++;
      if (exportedBy !== undefined && formatVersion > 1)
        return "has been removed, since this release signs every export";
      return this.requiredKey === undefined ? null : "is missing, so nothing shows that the key wrote this";
    }
    const repeated = this.note(signature, place);
    if (!signatureHolds(record, signature)) return "does not match, so the execution was changed after it was exported";
    this.keys.add(signature.key);
    if ((this.requiredKey ?? signature.key) !== signature.key) return `is by another key, ${signature.key}`;
    return repeated ? "shows that this execution is there more than once" : null;
  }

  *omissions(): Generator<Place & { message: string }> {
    for (const { indexes, length, lastSeen } of this.exports.values()) {
      if (length === indexes.size) continue;
      const lack = length === null ? "its end" : `${length - indexes.size} of its ${plural(length, "execution")}`;
      yield { ...lastSeen, message: `shows that the export lacks ${lack}; to leave some out, export with a filter` };
    }
  }

  private note({ key, exportId, index, last }: Signature, place: Place): boolean {
    const id = `${key} ${exportId}`;
    const { indexes = new Set<number>(), length = null } = this.exports.get(id) ?? {};
    const repeated = indexes.has(index);
    this.exports.set(id, { indexes: indexes.add(index), length: last ? index + 1 : length, lastSeen: place });
    return repeated;
  }
}
