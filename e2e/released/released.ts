import { packagePath } from "../../lib/util/package-path";
import type { LabServer } from "../lab/server";

/** Has a folder for each release, with a database that it wrote and what it answered from that. */
export const RELEASES = packagePath("e2e", "released", "fixtures");
export const ANSWERS_FILE = "answers.json";
export const EXPORT_FILE = "export.jsonl";

/** Nothing in a recorded database may age out. */
export const KEEP_ALL = "retention: { maxAge: 100y }\nworkspaces: { idle: 100y }";

export interface Answers {
  /** Of the token named `agent`, which is known to this database alone. */
  secret: string;
  byPath: Record<string, unknown>;
}

export async function answerTo(server: LabServer, path: string): Promise<unknown> {
  const response = await server.fetch(`/api/v1/${path}`);
  if (!response.ok) throw new Error(`${path}: ${await response.text()}`);
  return path.includes("/artifacts/") ? response.text() : response.json();
}
