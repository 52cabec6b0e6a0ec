import { expect, it } from "vitest";
import { MIB, type ResolvedRequest } from "@/lib/contract";
import { STRICT } from "@/lib/policy/strict";
import { draftFrom, draftSchema, toRequest, type Draft } from "./draft";

const typed = (changes: Partial<Draft>) => toRequest(draftSchema.parse(changes));

it("reads limits as people type them", () => {
  const limits = { cpu: "0,25 cores", memory: " 1.5 GiB ", pids: "None", tmpfs: "" };
  const result = typed({ limits, timeoutSeconds: "2.5", env: "A=b=c\r\n\r\n" });
  expect(result).toMatchObject({ request: { timeoutMs: 2500, env: { A: "b=c" } } });
  expect(result).toHaveProperty("request.limits", { cpu: 0.25, memory: 1536 * MIB, pids: null });
});

it("names each field at fault", () => {
  expect(typed({ limits: { cpu: "half", memory: "256x", pids: "1,000" }, timeoutSeconds: "soon", env: "A" })).toEqual({
    problems: {
      "limits.cpu": "must be a number",
      "limits.memory": '"256x" is not a size; try 256m',
      "limits.pids": "must be a number",
      timeoutMs: "must be a number",
      env: "each line must be NAME=value",
    },
  });
});

it("runs an earlier request again with exactly its limits", () => {
  const changed = { cpu: null, memory: 100 * MIB + 1, tmpfs: 8 * MIB, io: { writeBps: MIB } };
  const earlier: ResolvedRequest = {
    ...STRICT,
    language: null,
    code: null,
    command: ["echo", "it's $HOME"],
    stdin: "/w==",
    stdinEncoding: "base64",
    env: [],
    files: [],
    workspace: null,
    image: "busybox",
    engine: "remote",
    profile: "strict",
    limits: { ...STRICT.limits, ...changed },
    allowUnenforced: [],
    labels: { job: "a=b" },
  };
  const result = toRequest(draftFrom(earlier, [STRICT]));
  expect(result).toHaveProperty("request.limits", changed);
  expect(result).toMatchObject({
    request: {
      language: "shell",
      code: `echo 'it'\\''s $HOME'`,
      stdin: "/w==",
      stdinEncoding: "base64",
      image: "busybox",
      engine: "remote",
      labels: { job: "a=b" },
    },
  });
});
