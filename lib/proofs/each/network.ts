import { GREETING, inPythonOrNode, PORT } from "../listener";
import { failed, passed, stopped, type Trial } from "../trial";

export const network: Trial = {
  load: "Connects to a listener in another sandbox",
  code: (listener) =>
    inPythonOrNode(
      `import errno, socket
try:
    print(socket.create_connection(("${listener}", ${PORT}), 5).makefile().readline(99), end="")
except OSError as error:
    raise SystemExit(errno.errorcode.get(error.errno, str(error)))`,
      `const fail = (why) => (console.error(why), process.exit(1));
setTimeout(fail, 5000, "timed out").unref();
require("net").connect(${PORT}, "${listener}").on("error", (error) => fail(error.code)).pipe(process.stdout);`,
    ),
  limited: () => ({ network: { mode: "none" } }),

  observe(execution) {
    if (execution.stdout.trim() === GREETING) return passed("Reached the listener");
    // A refusal or a timeout would mean that a packet had somewhere to go.
    return execution.stderr.trim() === "ENETUNREACH" ? stopped("Network is unreachable") : failed(execution);
  },
};
