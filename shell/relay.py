# Passes the connections of a sandbox's programs to limitproof's proxy, as the frames of lib/egress/frames.ts.
# It has one thread, and imports only what is quick to load, since it shares the sandbox's limits.
import os, select, site, struct, sys, _socket

OPEN, DATA, END, RESET, ACK, PING = range(1, 7)
HEADER = struct.Struct(">BII")
MAX_DATA, WINDOW = 65536, 4
# Half of the server's window. Each acknowledgement wakes every process on the way there.
ACK_EVERY = 4


class Connection:
    def __init__(self, number, socket):
        self.number, self.socket, self.room, self.unwritten = number, socket, WINDOW, []
        self.reading = self.writing = True
        self.written = 0

    def events(self):
        return (select.POLLIN if self.reading and self.room else 0) | (select.POLLOUT if self.unwritten else 0)

    def read(self):
        data = self.socket.recv(MAX_DATA)
        self.room -= 1
        self.reading = bool(data)
        send(DATA if data else END, self.number, len(data), data)

    def write(self):
        while self.unwritten:
            data = self.unwritten[0]
            if data is None:
                self.socket.shutdown(_socket.SHUT_WR)
                self.writing = False
            else:
                count = self.socket.send(data)
                if count < len(data):
                    self.unwritten[0] = data[count:]
                    return
                self.written += 1
                if self.written % ACK_EVERY == 0:
                    send(ACK, self.number, ACK_EVERY)
            del self.unwritten[0]

    def serve(self, readable):
        try:
            if readable:
                self.read()
            self.write()
        except BlockingIOError:
            pass
        except OSError:
            send(RESET, self.number)
            self.reset()
        if not (self.reading or self.writing):
            self.close()

    # The program must be able to tell a download that was cut from one that is whole.
    def reset(self):
        self.socket.setsockopt(_socket.SOL_SOCKET, _socket.SO_LINGER, struct.pack("ii", self.writing, 0))
        self.close()

    def close(self):
        connections.pop(self.number, None)
        self.socket.close()


def send(kind, number, count=0, data=b""):
    output.write(HEADER.pack(kind, number, count) + data)


def accept(number):
    socket = _socket.socket(_socket.AF_INET, _socket.SOCK_STREAM, 0, listener._accept()[0])
    socket.setblocking(False)
    socket.setsockopt(_socket.IPPROTO_TCP, _socket.TCP_NODELAY, 1)
    connections[number] = Connection(number, socket)
    send(OPEN, number)


# Returns what is left over: the start of a frame that has not come whole.
def take_frames(data):
    data = memoryview(data)
    while len(data) >= HEADER.size:
        kind, number, count = HEADER.unpack_from(data)
        end = HEADER.size + (count if kind == DATA else 0)
        if end > len(data):
            break
        connection = connections.get(number)
        if kind == PING:
            send(PING, 0)
        elif connection and kind == ACK:
            connection.room += count
        elif connection and kind == RESET:
            connection.reset()
        elif connection:
            connection.unwritten.append(data[HEADER.size : end] if kind == DATA else None)
            connection.serve(False)
        data = data[end:]
    return bytes(data)


# Python finds what pip installs for a user only if this folder was there when it started.
try:
    os.makedirs(site.getusersitepackages(), exist_ok=True)
except OSError:
    pass

listener = _socket.socket()
listener.setsockopt(_socket.SOL_SOCKET, _socket.SO_REUSEADDR, 1)
listener.bind(("127.0.0.1", int(sys.argv[1])))
listener.listen(512)
listener.setblocking(False)
output, connections, accepted, partial, out_of_files = open(1, "wb"), {}, 0, b"", False
output.write(b"=frames\n")

while True:
    output.flush()
    poll = select.poll()
    poll.register(0, select.POLLIN)
    if not out_of_files:
        poll.register(listener, select.POLLIN)
    waiting = {each.socket.fileno(): each for each in connections.values() if each.events()}
    for descriptor, connection in waiting.items():
        poll.register(descriptor, connection.events())
    out_of_files = False
    for descriptor, events in poll.poll():
        connection = waiting.get(descriptor)
        if connection and connection.number in connections:
            connection.serve(events != select.POLLOUT and connection.events() & select.POLLIN)
        elif descriptor == 0:
            partial = take_frames(partial + (os.read(0, 4 * MAX_DATA) or sys.exit()))
        elif descriptor == listener.fileno():
            accepted += 1
            try:
                accept(accepted)
            except OSError:
                out_of_files = bool(connections)
