import { setTimeout as sleep } from "node:timers/promises";
import { shellQuote, type Cause, type Execution } from "../contract";
import type { Engine } from "../engine/engine";
import { LOAD_TIMEOUT_MS } from "./submit-load";

export const PORT = 4780;
export const GREETING = "limitproof listener";
const POLL_MS = 50;

const NO_NETWORK = {
  code: "no-network",
  message: "This engine gives a sandbox no address that another can reach, so there is no control for the limit.",
};

/** A shell cannot open a socket. */
export function inPythonOrNode(python: string, node: string): string {
  return `command -v python3 >/dev/null && exec python3 -c ${shellQuote(python)}
command -v node >/dev/null && exec node -e ${shellQuote(node)}
echo "The image has neither python3 nor node to open a socket with." >&2
exit 127
`;
}

export const LISTENER_CODE = inPythonOrNode(
  `import signal, socket
signal.alarm(${LOAD_TIMEOUT_MS / 1000})
server = socket.socket()
server.bind(("", ${PORT}))
server.listen()
print("listening")
while True:
    with server.accept()[0] as caller:
        caller.sendall(b"${GREETING}\\n")`,
  `setTimeout(process.exit, ${LOAD_TIMEOUT_MS});
require("net").createServer((caller) => caller.end("${GREETING}\\n")).listen(${PORT}, () => console.log("listening"));`,
);

/** The listener's address once it accepts connections. It comes from the engine, so no probe can be aimed elsewhere. */
export async function listenerAddress(engine: Engine, read: () => Promise<Execution>): Promise<string | Cause> {
  for (; ; await sleep(POLL_MS)) {
    const { state, stdout, stderr, summary, cause, containerId } = await read();
    if (state === "finished") return cause ?? { code: "no-listener", message: stderr.trim() || `${summary}.` };
    if (containerId === null || !stdout.includes("listening")) continue;
    return (await engine.describe(containerId))?.address ?? NO_NETWORK;
  }
}
