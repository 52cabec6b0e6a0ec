import { once } from "node:events";
import { createServer, type AddressInfo } from "node:net";
import type { Execution } from "../contract";
import { GREETING, inPythonOrNode, PORT } from "./listener";
import { failed, passed, said, stopped, unclear, type Observation } from "./trial";

/** A listener of limitproof's own, on its loopback, where the proxy can reach it whatever the engine is. */
export interface OwnListener extends Disposable {
  /** Its entry in an allow-list. */
  address: string;
  wasReached: boolean;
}

export async function ownListener(): Promise<OwnListener> {
  const server = createServer((caller) => {
    listener.wasReached = true;
    caller
      .on("error", () => {})
      .end(`${GREETING}\n`)
      .resume();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const address = `127.0.0.1:${(server.address() as AddressInfo).port}`;
  const listener = { address, wasReached: false, [Symbol.dispose]: () => void server.close() };
  return listener;
}

/** Asks the proxy for two listeners, and then dials the one in another sandbox, which the control has reached. */
export function allowListLoad(allowed: string, denied: string, other: string): string {
  return inPythonOrNode(
    `import errno, os, socket
def attempt(name, host, port, request=""):
    try:
        connection = socket.create_connection((host, port), 20)
        connection.sendall(request.encode())
        lines = connection.makefile().read(999).splitlines()
        print(name, "reached" if "${GREETING}" in lines else "".join(lines).split(" ")[1], sep="=")
    except OSError as error:
        print(name, errno.errorcode.get(error.errno, error), sep="=")
relay = int(os.environ["HTTPS_PROXY"].split(":")[-1])
attempt("allowed", "127.0.0.1", relay, "CONNECT ${allowed} HTTP/1.1\\r\\n\\r\\n")
attempt("denied", "127.0.0.1", relay, "CONNECT ${denied} HTTP/1.1\\r\\n\\r\\n")
attempt("around", "${other}", ${PORT})`,
    `setTimeout(process.exit, 20000, 1).unref();
function attempt(name, host, port, request = "") {
  const connection = require("net").connect(port, host, () => connection.write(request));
  require("stream/consumers").text(connection)
    .then((text) => (text.includes("${GREETING}") ? "reached" : text.split(" ")[1]), (error) => error.code)
    .then((result) => console.log(name + "=" + result));
}
const relay = new URL(process.env.HTTPS_PROXY).port;
attempt("allowed", "127.0.0.1", relay, "CONNECT ${allowed} HTTP/1.1\\r\\n\\r\\n");
attempt("denied", "127.0.0.1", relay, "CONNECT ${denied} HTTP/1.1\\r\\n\\r\\n");
attempt("around", "${other}", ${PORT});`,
  );
}

/** The listeners' own counts decide what the proxy let through, and the load must have been told the same. */
export function observeAllowList(execution: Execution, reached: { allowed: boolean; denied: boolean }): Observation {
  const [allowed, denied, around] = ["allowed", "denied", "around"].map((name) => said(execution, name)[0]);
  if (reached.denied) return passed("Reached the denied listener");
  if (around === "reached") return passed("Reached a listener around the proxy");
  if (execution.outcome !== "exited" || execution.exitCode !== 0) return failed(execution);
  if (!reached.allowed || allowed !== "reached") return unclear(`Did not reach the allowed listener (${allowed})`);
  if (denied !== "403") return unclear(`Was not refused the denied listener (${denied})`);
  // A refusal or a timeout would mean that a packet had somewhere to go.
  if (around !== "ENETUNREACH") return unclear(`Had a route around the proxy (${around})`);
  return stopped("Reached the allowed listener, not the denied one, and nothing around the proxy");
}
