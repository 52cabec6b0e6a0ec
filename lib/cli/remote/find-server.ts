import { readAddress } from "../../access/address-file";
import { readKept } from "../../access/kept-secret";
import { Client } from "../../client";
import { LimitproofError, messageOf } from "../../contract";

export interface Server {
  client: Client;
  url: string;
  token: string;
  /** Where browsers reach it. */
  siteUrl: string;
}

function originOf(text: string): string {
  const url = URL.parse(text);
  if (url && /^https?:$/.test(url.protocol)) return url.origin;
  throw new LimitproofError("invalid-request", "LIMITPROOF_URL: is not an address; try http://127.0.0.1:4780");
}

/** A folder that is another user's is no fault while the environment has the answer. */
function readFolder(dataDir: string): { address: ReturnType<typeof readAddress>; token: string | null; why: string } {
  try {
    const why = `no server is running on ${dataDir}`;
    return { address: readAddress(dataDir), token: readKept(dataDir, "admin-token"), why };
  } catch (error) {
    return { address: null, token: null, why: `${dataDir} cannot be read (${messageOf(error)})` };
  }
}

/** The environment's server, or else the one that runs on the data folder. */
export function findServer(dataDir: string, env = process.env): Server {
  const { address, token: kept, why } = readFolder(dataDir);
  const named = env.LIMITPROOF_URL?.trim();
  const url = named ? originOf(named) : address?.url;
  if (url === undefined) {
    throw new LimitproofError(
      "not-found",
      `LIMITPROOF_URL is not set, and ${why}. Start one with "limitproof serve", or pass its --data`,
    );
  }
  // This machine's admin token goes to no other server.
  const isLocal = [address?.url, address?.url.replace("127.0.0.1", "localhost"), address?.publicUrl].includes(url);
  const token = env.LIMITPROOF_TOKEN?.trim() || (isLocal ? kept : null);
  if (!token || !/^[\x21-\x7e]+$/.test(token)) {
    throw new LimitproofError("unauthorized", `LIMITPROOF_TOKEN: must be set to a token of the server at ${url}`);
  }
  return { client: new Client({ url, token }), url, token, siteUrl: (isLocal && address?.publicUrl) || url };
}
