import type { Tool } from "ai";
import { z } from "zod";
import { ApiError } from "../client";
import { languageSchema, type Language } from "../contract";
import { trimOutput, valuesOf } from "../present/models/account";
import { inWorkspace } from "../present/models/paths";
import { AgentWorkspace, type AdapterOptions } from "./agent-workspace";

export type { AdapterOptions };

export interface CodeResult {
  exitCode: number | null;
  stdout: string;
  stderr: string;
  /** Of the last expression. */
  value: string;
  /** What limitproof says of a limit, or of lost files or variables. */
  notes: string;
  /** To fetch the whole execution by, with its figures and verdicts. */
  executionId: string;
}

export interface LimitproofTools {
  /** For `generateText`, `streamText` or an agent. */
  tools: {
    runCode: Tool<{ code: string; language: Language }, CodeResult>;
    writeFile: Tool<{ path: string; content: string }, string>;
  };
  /** The name of the workspace, for `putFile` and `getFile`. */
  workspace: string;
  /** Ends the REPLs, of which a token may have only a few. The workspace stays. */
  close: () => Promise<void>;
}

/** Tools that run a model's code in one REPL for each language, on a shared workspace. */
export async function limitproofTools(options?: AdapterOptions): Promise<LimitproofTools> {
  const workspace = new AgentWorkspace(options);
  const { client, name } = workspace;
  const repls = new Set<string>();
  const trimmed = (text: string): string => trimOutput(text, () => "write it to a file, and print that in parts");
  return {
    workspace: name,
    tools: {
      runCode: {
        description: `Runs code in a sandbox, as a notebook's cell: variables last between calls, and so do files in the working folder, /tmp. Returns the output and the last expression's value.\n${await workspace.describe()}`,
        inputSchema: z.object({ code: z.string(), language: languageSchema.default("python") }),
        async execute({ code, language }, { abortSignal }) {
          const repl = `${name.slice(-56)}-${language}`.replace(/^\W+|^_+/, "");
          repls.add(repl);
          const execution = await workspace.run({ repl, language, code }, abortSignal);
          const { id: executionId, exitCode, stdout, stderr } = execution;
          const [value, notes] = [trimmed(valuesOf(execution)), await workspace.notesOn(execution)];
          return { exitCode, stdout: trimmed(stdout), stderr: trimmed(stderr), value, notes, executionId };
        },
      },
      writeFile: {
        description: "Makes or replaces a text file in the sandbox's working folder.",
        inputSchema: z.object({ path: z.string(), content: z.string() }),
        execute: async ({ path, content }, { abortSignal: signal }) =>
          `Wrote /tmp/${(await client.putFile(name, inWorkspace(path), content, {}, { signal })).path}.`,
      },
    },
    async close() {
      const unlessGone = (error: unknown): void => {
        if (!(error instanceof ApiError && error.status === 404)) throw error;
      };
      await Promise.all([...repls].map((repl) => client.deleteRepl(repl).catch(unlessGone)));
    },
  };
}
