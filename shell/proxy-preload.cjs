// Before 22.21, Node ignores the proxy variables. This gives its fetch, http and https a tunnel through the relay.
const { HTTPS_PROXY: proxy, NO_PROXY: direct = "" } = process.env;

function connect({ host, port, servername, ...options }, secure, done) {
  const name = host.replace(/^\[|\]$/g, "");
  const finish = (socket) => {
    if (!secure) return done(null, socket);
    servername ||= require("net").isIP(name) ? "" : name;
    done(null, require("tls").connect({ ...options, path: undefined, socket, host: name, servername }));
  };
  const [through, http] = [new URL(proxy), require("http")];
  if (direct.split(",").includes(name) || (name === through.hostname && String(port) === through.port)) {
    const socket = require("net").connect(port, name).once("error", done);
    return void socket.once("connect", () => finish(socket.off("error", done)));
  }
  const path = `${name.includes(":") ? `[${name}]` : name}:${port}`;
  const asked = http.request({ host: through.hostname, port: through.port, method: "CONNECT", path, agent: false });
  asked.on("error", done).end();
  asked.on("connect", ({ statusCode, statusMessage }, socket) => {
    if (statusCode === 200) return finish(socket);
    socket.destroy();
    done(new Error(`${statusCode} ${statusMessage}`));
  });
}

// Where Node heeds the variables itself, it would warn in the output of every program that this is experimental.
for (const print of process.listeners("warning")) {
  process.off("warning", print).on("warning", (warning) => warning.code === "UNDICI-EHPA" || print(warning));
}

if (proxy && !process.allowedNodeEnvironmentFlags.has("--use-env-proxy")) {
  for (const name of ["http", "https"]) {
    const agent = require(name).globalAgent;
    const plain = agent.createConnection;
    agent.createConnection = (options, done) =>
      options.socketPath ? plain.call(agent, options, done) : connect(options, name === "https", done);
  }

  const { fetch } = globalThis;
  let dispatcher;
  if (fetch) {
    globalThis.fetch = (resource, options) => {
      if (!dispatcher) {
        // Node does not export the class of fetch's agent, but makes one of them when it first needs Headers.
        new Headers();
        const key = Symbol.for("undici.globalDispatcher.1");
        const tunnel = ({ hostname, port, protocol, servername }, done) => {
          const secure = protocol === "https:";
          connect({ host: hostname, port: port || (secure ? 443 : 80), servername }, secure, done);
        };
        // A dispatcher that the program has set itself is left alone.
        const isDefault = globalThis[key].constructor.name === "Agent";
        dispatcher = globalThis[key] = isDefault
          ? new globalThis[key].constructor({ connect: tunnel })
          : globalThis[key];
      }
      return fetch(resource, options);
    };
  }
}
