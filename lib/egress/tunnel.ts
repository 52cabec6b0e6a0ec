import { Transform, type Duplex } from "node:stream";
import { pipeline } from "node:stream/promises";
import { INVALID_HOST, isAddress, parseDestination } from "../contract";
import type { Call } from "./call";
import { readClientHello } from "./client-hello";
import { dial } from "./router";

/** One address often serves many sites, and the name in a TLS handshake chooses among them. It must be the tunnel's. */
function sameTlsName(call: Call): Transform {
  const { host, port } = call.destination;
  let held: Buffer | null = isAddress(host) ? null : Buffer.alloc(0);
  return new Transform({
    transform(chunk: Buffer, _encoding, done) {
      if (held === null) return done(null, chunk);
      const start = Buffer.concat([held, chunk]);
      const hello = readClientHello(start);
      held = start;
      if (hello.kind === "incomplete") return done();
      const names = hello.kind === "hello" ? hello.names : hello.kind === "malformed" ? [""] : [];
      const other = names.map((name) => parseDestination(`${name}:${port}`)).find((named) => named?.host !== host);
      if (other === undefined) {
        held = null;
        return done(null, start);
      }
      call
        .refuse(other ?? { host: INVALID_HOST, port }, "other-tls-name")
        .then(() => done(new Error("The handshake names another host.")), done);
    },
  });
}

/** Serves a CONNECT. It throws if the host cannot be reached, and otherwise resolves once the tunnel has closed. */
export async function tunnel(call: Call, client: Duplex): Promise<void> {
  const socket = await call.inTime(dial(call.destination, call.route, call.signal));
  client.write("HTTP/1.1 200 Connection established\r\n\r\n");
  const inward = pipeline(socket, call.meter("bytesIn"), client);
  const outward = pipeline(client, sameTlsName(call), call.meter("bytesOut"), socket);
  await Promise.all([inward, outward]).catch(() => client.destroy());
}
