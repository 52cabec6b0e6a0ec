import { get, type ClientRequest } from "node:http";
import { ADMIN_TOKEN, type LabServer } from "../../e2e/lab/server";

/** Reads the live stream and drops it, as a browser on another machine would cost this one. */
export function addViewer({ url }: LabServer): ClientRequest {
  const headers = { authorization: `Bearer ${ADMIN_TOKEN}` };
  return get(`${url}/api/v1/events`, { headers, agent: false }, (response) => response.resume()).on("error", () => {});
}

/** How old each gauge has become by the time that the next sample replaces it, which is the oldest that it gets. */
export async function gaugeAges({ client }: LabServer, forMs: number): Promise<number[]> {
  const shownAt = new Map<string, number>();
  const ages: number[] = [];
  const until = Date.now() + forMs;
  for await (const message of client.watch()) {
    for (const { id, sample } of message.type === "samples" ? message.data.items : []) {
      const before = shownAt.get(id);
      if (before !== undefined) ages.push(Date.now() - before);
      shownAt.set(id, Date.parse(sample.at));
    }
    if (Date.now() > until) break;
  }
  return ages;
}
