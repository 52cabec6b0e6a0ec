import { LIMIT_NAMES, MIB, NO_LIMITS, type Profile } from "../contract";

export const STRICT: Profile = {
  name: "strict",
  description: "No network, half a core, 256 MiB, 64 processes, a read-only root and no privileges.",
  // Alpine's release is pinned, because its BusyBox is the shell that holds each sandbox.
  images: { python: "python:3.12-alpine3.23", node: "node:22-alpine3.23", shell: "python:3.12-alpine3.23" },
  runtime: null,
  limits: {
    ...NO_LIMITS,
    cpu: 0.5,
    memory: 256 * MIB,
    swap: 0,
    pids: 64,
    network: { mode: "none" },
    readOnlyRoot: true,
    tmpfs: 16 * MIB,
    capabilities: [],
    noNewPrivileges: true,
    seccomp: true,
    user: "non-root",
    logs: 0,
    hostAccess: "none",
  },
  // A limit that the profile does not set is listed too, so that it is required whenever a request asks for it.
  required: LIMIT_NAMES.filter((name) => name !== "swap" && name !== "logs"),
  timeoutMs: 30_000,
  maxOutputBytes: MIB,
};
