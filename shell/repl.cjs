// The driver of a Node REPL. It reads one step a line from descriptor 7, and reports on 8 and 9.
// A step's own output goes straight to stdout and stderr. The driver's messages go among it, in frames that
// lib/runner/repl/frames.ts takes out again. What it says is output, and is never evidence.
{
  const [fs, net, util, vm] = ["fs", "net", "util", "vm"].map((name) => module.require(`node:${name}`));
  const MARK = `\x1e${process.argv.pop()}`;
  const [REQUESTS, OUT, ERR] = [7, 8, 9];
  // A write of up to 4,096 bytes is never mixed with another process's.
  const FRAME_BYTES = 4000;
  const MAX_TEXT = 65536;
  const { stringify, parse } = JSON;
  const main = `${process.cwd()}/main.js`;
  // The inspector's REPL mode allows await at the top level, and lets a later step declare a name again.
  const session = new (module.require("node:inspector").Session)();
  const post = (method, params) =>
    new Promise((done, fail) => session.post(method, params, (error, result) => (error ? fail(error) : done(result))));
  const own = (globalThis[Symbol.for("limitproof")] = {
    value: null,
    start: null,
    load: (name, options) => import(name, options),
  });
  const OWN = 'globalThis[Symbol.for("limitproof")]';
  let interrupt = () => {};

  const send = (message, descriptor = OUT) => {
    const data = Buffer.from(stringify(message));
    for (let at = 0; at < data.length;) {
      const flag = at + FRAME_BYTES < data.length ? "+" : ".";
      try {
        fs.writeSync(
          descriptor,
          Buffer.concat([Buffer.from(MARK + flag), data.subarray(at, at + FRAME_BYTES), Buffer.from("\n")]),
        );
        at += FRAME_BYTES;
      } catch (error) {
        // Another program may have made the stream non-blocking.
        if (error.code !== "EAGAIN") throw error;
      }
    }
  };

  const show = (value, main) =>
    send({ type: "result", bundle: { "text/plain": util.inspect(value).slice(0, MAX_TEXT) }, main });

  const syntaxError = (code) => {
    try {
      new vm.Script(`(async () => {\n${code}\n})`);
    } catch (error) {
      return error;
    }
  };

  // A script of the inspector cannot import. V8's own errors tell an import from the same words in a string.
  const IMPORT =
    /^([ \t]*)import\s*(?:([\w$]+)\s*,?\s*)??(?:\*\s*as\s+([\w$]+)|\{([^}]*)\})?\s*(?:from\s*)?("[^"\n]*"|'[^'\n]*')/;
  const withoutImports = (source) => {
    let code = source;
    for (let error; /import statement/.test((error = syntaxError(code))?.message);) {
      const lines = code.split("\n");
      const rest = lines.splice(Number(/:(\d+)\n/.exec(error.stack)[1]) - 2).join("\n");
      const plain = rest.replace(IMPORT, (_, indent, first, all, named = "", from) => {
        const names = `${first ? `default: ${first}, ` : ""}${named.replace(/\s+as\s+/g, ": ")}`;
        return `${indent}const {${names}} = await import(${from})${all ? `, ${all} = await import(${from})` : ""};`;
      });
      if (plain === rest) return code;
      code = [...lines, plain].join("\n");
    }
    const isCall = (at) => syntaxError(`${code.slice(0, at)}@${code.slice(at)}`);
    return code.replace(/(?<![.\w$])import(?=\s*\()/g, (word, at) => (isCall(at) ? `${OWN}.load` : word));
  };

  const valueOf = async ({ objectId, value, unserializableValue }) => {
    const { result } = await post("Runtime.evaluate", { expression: OWN, objectGroup: "step" });
    await post("Runtime.callFunctionOn", {
      objectId: result.objectId,
      functionDeclaration: "function (value) { this.value = value; }",
      arguments: [{ objectId, value, unserializableValue }],
    });
    return own.value;
  };

  const run = async ({ code, step }) => {
    const expression = `${code.includes("import") ? withoutImports(code) : code}\n//# sourceURL=step-${step}`;
    own.start = () => post("Runtime.evaluate", { expression, replMode: true, awaitPromise: true, objectGroup: "step" });
    const { result, exceptionDetails } = await vm.runInThisContext(`${OWN}.start()`, { breakOnSigint: true });
    // A promise that the last line gives is waited for, as it would keep a script running.
    const value = await valueOf(exceptionDetails?.exception ?? result);
    if (exceptionDetails) throw value;
    return value;
  };

  const report = (error) => {
    const isError = util.types.isNativeError(error);
    const traceback = `${util.inspect(error).replace(/\n +at .*(\[eval\]|evalmachine|node:(vm|inspector|internal)|new Promise).*/g, "")}\n`;
    const [name, value] = isError ? [String(error.name), String(error.message)] : ["Error", util.inspect(error)];
    send({ type: "error", name, value: value.slice(0, MAX_TEXT), traceback: traceback.slice(0, MAX_TEXT) });
    process.stderr.write(traceback);
  };

  const openStdin = (path) => {
    fs.closeSync(0);
    fs.openSync(path, "r");
    let stream;
    const get = () => (stream ??= fs.createReadStream(path));
    Object.defineProperty(process, "stdin", { configurable: true, get });
  };

  const step = async (request) => {
    Object.assign(process.env, request.env);
    openStdin(request.stdin);
    let [exitCode, interrupted] = [0, false];
    try {
      const stopped = new Promise((_, fail) => (interrupt = () => fail({ code: "ERR_SCRIPT_EXECUTION_INTERRUPTED" })));
      const value = await Promise.race([run(request), stopped]);
      if (value !== undefined) show((globalThis._ = value), true);
      exitCode = Number(process.exitCode) || 0;
    } catch (error) {
      interrupted = error?.code === "ERR_SCRIPT_EXECUTION_INTERRUPTED";
      exitCode = interrupted ? 130 : 1;
      report(
        interrupted
          ? Object.assign(new Error("The step was interrupted"), { stack: "Error: The step was interrupted" })
          : error,
      );
    }
    [process.exitCode, own.value] = [undefined, null];
    await post("Runtime.releaseObjectGroup", { objectGroup: "step" });
    for (const descriptor of [ERR, OUT]) send({ type: "done", step: request.step, exitCode, interrupted }, descriptor);
  };

  // Output must have left before the driver says that its step is done.
  for (const stream of [process.stdout, process.stderr]) stream._handle?.setBlocking?.(true);
  process.on("SIGINT", () => interrupt());
  process.on("uncaughtException", (error) => console.error("Uncaught", error));
  process.argv[1] = main;
  Object.assign(globalThis, {
    require: module.require("node:module").createRequire(main),
    __filename: main,
    __dirname: process.cwd(),
    display: (...values) => values.forEach((value) => show(value, false)),
  });
  session.connect();
  const requests = module.require("node:readline").createInterface(new net.Socket({ fd: REQUESTS, writable: false }));
  requests.on("line", (line) => void step(parse(line)));
  send({ type: "ready" });
}
