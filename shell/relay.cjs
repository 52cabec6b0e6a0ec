// Passes the connections of a sandbox's programs to limitproof's proxy, as the frames of lib/egress/frames.ts.
const [OPEN, DATA, END, RESET, ACK, PING] = [1, 2, 3, 4, 5, 6];
const [HEADER, WINDOW] = [9, 4];
// Half of the server's window. Each acknowledgement wakes every process on the way there.
const ACK_EVERY = 4;
const connections = new Map();
let accepted = 0;
let partial = Buffer.alloc(0);

function send(kind, id, count = 0, data = Buffer.alloc(0)) {
  const header = Buffer.alloc(HEADER, kind);
  header.writeUInt32BE(id, 1);
  header.writeUInt32BE(count, 5);
  process.stdout.write(Buffer.concat([header, data]));
}

function accept(socket) {
  const id = ++accepted;
  const connection = { socket, room: WINDOW, written: 0 };
  connections.set(id, connection);
  send(OPEN, id);
  // Node reads at most 64 KiB at a time, which is what a frame holds.
  socket.on("data", (data) => {
    send(DATA, id, data.length, data);
    if (--connection.room === 0) socket.pause();
  });
  socket.on("end", () => send(END, id)).on("error", () => {});
  socket.on("close", (failed) => connections.delete(id) && failed && send(RESET, id));
}

function take(kind, id, count, data) {
  const connection = connections.get(id);
  if (kind === PING) send(PING, 0);
  if (!connection) return;
  const { socket } = connection;
  if (kind === DATA) socket.write(data, () => ++connection.written % ACK_EVERY === 0 && send(ACK, id, ACK_EVERY));
  if (kind === END) socket.end();
  if (kind === ACK) {
    connection.room += count;
    socket.resume();
  }
  if (kind === RESET) {
    connections.delete(id);
    // The program must be able to tell a download that was cut from one that is whole.
    if (socket.writableEnded) socket.destroy();
    else socket.resetAndDestroy();
  }
}

// Node does not inherit that the interrupt of a step is to be ignored.
process.on("SIGINT", () => {});
process.stdin.on("end", process.exit).on("data", (chunk) => {
  for (partial = Buffer.concat([partial, chunk]); partial.length >= HEADER;) {
    const [kind, id, count] = [partial[0], partial.readUInt32BE(1), partial.readUInt32BE(5)];
    const end = HEADER + (kind === DATA ? count : 0);
    if (end > partial.length) break;
    take(kind, id, count, partial.subarray(HEADER, end));
    partial = partial.subarray(end);
  }
});

require("net")
  .createServer({ allowHalfOpen: true, noDelay: true }, accept)
  .listen(Number(process.argv[1]), "127.0.0.1", () => process.stdout.write("=frames\n"));
