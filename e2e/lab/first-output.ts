import type { Client } from "../../lib/client";

/** The first thing that an execution prints, taken from its stream while it still runs. */
export async function firstOutput(client: Client, id: string): Promise<string> {
  for await (const { type, data } of client.watchExecution(id)) {
    for (const event of type === "events" ? data.items : []) if (event.type === "output") return event.data.text;
  }
  throw new Error(`It printed nothing: ${(await client.getExecution(id)).summary}`);
}
