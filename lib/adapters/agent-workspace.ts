import { Client } from "../client";
import type { Execution, ExecutionRequest, Offer } from "../contract";
import { accountOf } from "../present/models/account";
import { profileLine } from "../present/models/describe-run";
import { offerOf } from "../present/models/offer";

export interface AdapterOptions extends Pick<
  ExecutionRequest,
  "profile" | "image" | "engine" | "limits" | "env" | "labels" | "timeoutMs"
> {
  /** By default, one for LIMITPROOF_URL and LIMITPROOF_TOKEN. */
  client?: Client;
  /** By default a new one, with a name of its own. */
  workspace?: string;
}

/** One agent's workspace, and the terms under which its code runs there. Every adapter is a view of this. */
export class AgentWorkspace {
  readonly client: Client;
  readonly name: string;
  private readonly terms: ExecutionRequest;
  private known: Offer | undefined;

  constructor({ client, workspace, ...terms }: AdapterOptions = {}) {
    this.client = client ?? new Client({ url: process.env.LIMITPROOF_URL, token: process.env.LIMITPROOF_TOKEN });
    this.name = workspace ?? `agent-${crypto.randomUUID().slice(0, 13)}`;
    this.terms = terms;
  }

  /** An abort kills the execution, which is still returned. */
  async run(request: ExecutionRequest, signal?: AbortSignal): Promise<Execution> {
    const { client } = this;
    const whole = { ...this.terms, workspace: this.name, ...request };
    if (!signal) return client.run(whole);
    signal.throwIfAborted();
    const { id } = await client.run({ ...whole, wait: false });
    const kill = (): void => void client.killExecution(id).catch(() => {});
    if (signal.aborted) kill();
    signal.addEventListener("abort", kill);
    return client.follow(id).finally(() => signal.removeEventListener("abort", kill));
  }

  /** The longest of this that the token may ask for. A model asks for any time it likes, and a refusal would not help it. */
  async timeoutFor(asked: number | null | undefined): Promise<Pick<ExecutionRequest, "timeoutMs">> {
    if (!asked || asked < 1) return {};
    const { loosen, ceilings, profiles } = await this.offer();
    const own = profiles.find(({ name }) => name === (this.terms.profile ?? "strict"))?.timeoutMs;
    const most = this.terms.timeoutMs ?? (loosen.includes("timeout") ? ceilings.timeoutMs : own);
    return { timeoutMs: Math.floor(Math.min(asked, most ?? Infinity)) };
  }

  /**
   * What the model must be told beside the output, or nothing after an ordinary exit. No framework has a field for a
   * kill at a limit or for a refusal.
   */
  async notesOn(execution: Execution): Promise<string> {
    const { outcome, assurance, workspaceStatus, workspaceNotSaved, repl } = execution;
    // The model cannot choose a profile or raise a limit here, and its files are in the workspace.
    const offer = { ...(await this.offer()), profiles: [], loosen: [] };
    const told = {
      ...execution,
      artifactsOmitted: null,
      workspaceStatus: workspaceStatus === "expired" ? workspaceStatus : null,
    };
    const lines = accountOf(told, offer);
    const usual = 2 + Number(repl?.step === 1);
    const isPlain = outcome === "exited" && assurance === "held" && !workspaceNotSaved && !repl?.lostBecause;
    return isPlain && lines.length <= usual ? "" : `[limitproof] ${lines.join(" ")}\n`;
  }

  /** The sandbox's languages and limits, for a tool's description. */
  async describe(): Promise<string> {
    const offer = await this.offer();
    const profile = offer.profiles.find(({ name }) => name === (this.terms.profile ?? "strict"));
    return profile ? profileLine(profile, offer) : "";
  }

  private async offer(): Promise<Offer> {
    return (this.known ??= await offerOf(await this.client.getAllowance(), this.client.listRuntimes()));
  }
}

/** Puts limitproof's notes on lines of their own, after a program's output. */
export function withNotes(output: string, notes: string): string {
  return notes === "" || output === "" || output.endsWith("\n") ? output + notes : `${output}\n${notes}`;
}
