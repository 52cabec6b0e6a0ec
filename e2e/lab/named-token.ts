import { Client } from "../../lib/client";
import type { Scope } from "../../lib/contract";
import type { LabServer } from "./server";

export interface NamedToken {
  secret: string;
  client: Client;
}

export async function namedToken(server: LabServer, name: string, scope: Scope): Promise<NamedToken> {
  const { secret } = await server.client.createToken({ name, scope });
  return { secret, client: new Client({ url: server.url, token: secret }) };
}
