import type { Shell, ShellAction, ShellOutputResult, ShellResult } from "@openai/agents";
import { trimOutput } from "../present/models/account";
import { AgentWorkspace, withNotes, type AdapterOptions } from "./agent-workspace";

export type { AdapterOptions };

/** A `shell` for `shellTool`. Each command runs in a verified sandbox, and all share one workspace. */
export class LimitproofShell implements Shell {
  /** The name of its workspace. */
  readonly id: string;
  private readonly workspace: AgentWorkspace;

  constructor(options?: AdapterOptions) {
    this.workspace = new AgentWorkspace(options);
    this.id = this.workspace.name;
  }

  async run({ commands, timeoutMs, maxOutputLength }: ShellAction): Promise<ShellResult> {
    const { workspace } = this;
    const trimmed = (text: string): string =>
      trimOutput(text, () => "write it to a file, and read that in parts", maxOutputLength ?? Infinity);
    const output: ShellOutputResult[] = [];
    for (const code of commands) {
      const execution = await workspace.run({ language: "shell", code, ...(await workspace.timeoutFor(timeoutMs)) });
      const { stdout, stderr, outcome, exitCode } = execution;
      output.push({
        stdout: trimmed(stdout),
        stderr: withNotes(trimmed(stderr), await workspace.notesOn(execution)),
        outcome:
          outcome === "timed-out"
            ? { type: "timeout" }
            : { type: "exit", exitCode: outcome === "exited" ? exitCode : exitCode || 1 },
      });
    }
    return { output, maxOutputLength };
  }
}
