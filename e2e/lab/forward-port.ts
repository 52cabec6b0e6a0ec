import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer, type AddressInfo } from "node:net";

/** A listening socket stays in the namespace where it was made, while the relay dials from the one it has entered. */
const RELAY = `
const { connect } = require("node:net");
process.on("disconnect", () => process.exit()).on("message", (port, server) => {
  server.allowHalfOpen = true;
  server.on("connection", (outer) => {
    const inner = connect({ host: "127.0.0.1", port, allowHalfOpen: true });
    outer.on("error", () => inner.destroy()).pipe(inner).on("error", () => outer.destroy()).pipe(outer);
  });
  process.send("ready");
});`;

/** Makes `port` on the loopback of process `pid` reachable here, on the port returned, until `close`. */
export async function forwardPort(pid: number, port: number): Promise<{ port: number; close: () => void }> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port: outerPort } = server.address() as AddressInfo;
  const relay = spawn("nsenter", [`--net=/proc/${pid}/ns/net`, process.execPath, "-e", RELAY], {
    stdio: ["ignore", "ignore", "inherit", "ipc"],
  });
  relay.send(port, server);
  await once(relay, "message");
  server.close();
  return { port: outerPort, close: () => relay.kill() };
}
