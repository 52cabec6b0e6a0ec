import type { Duplex } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import type { Process, Streams } from "../engine/process";
import type { Exec } from "./api";
import { frameReader } from "./frames";

const PID_WAIT = { everyMs: 4, forMs: 2000 };
const EXIT_POLL_MS = 20;

export function toStreams(socket: Duplex): Streams {
  return {
    stdin: socket,
    read: (listener) =>
      void socket.on(
        "data",
        frameReader((name, bytes) => listener(name === "stdout" ? name : "stderr", bytes)),
      ),
    closed: new Promise((resolve) => socket.once("end", () => socket.destroy()).once("close", () => resolve())),
    close: () => void socket.destroy(),
  };
}

export function toProcess({ stream, inspect }: Exec): Process {
  return {
    ...toStreams(stream),
    setPaused: (paused) => void (paused ? stream.pause() : stream.resume()),
    // Docker can learn the number a little after the process has spoken.
    async hostPid() {
      for (const deadline = performance.now() + PID_WAIT.forMs; ; await sleep(PID_WAIT.everyMs)) {
        const { Pid, Running } = await inspect();
        if (Pid || !Running || performance.now() > deadline) return Pid;
      }
    },
    async exitCode() {
      for (; ; await sleep(EXIT_POLL_MS)) {
        const state = await inspect().catch(() => null);
        if (!state?.Running) return state?.ExitCode ?? null;
      }
    },
  };
}
