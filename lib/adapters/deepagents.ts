import { BaseSandbox, type ExecuteResponse, type FileDownloadResponse, type FileUploadResponse } from "deepagents";
import { ApiError } from "../client";
import { inWorkspace } from "../present/models/paths";
import { AgentWorkspace, withNotes, type AdapterOptions } from "./agent-workspace";

export type { AdapterOptions };

type Base = InstanceType<typeof BaseSandbox>;

/** deepagents keeps files of its own below /, and only the working folder is writable, so that stands for both. */
const inSandbox = (path: string): string => `/tmp/${inWorkspace(path)}`.replace(/\/$/, "");

function fileError(error: unknown): NonNullable<FileUploadResponse["error"]> {
  if (!(error instanceof ApiError)) throw error;
  if (error.status === 404) return "file_not_found";
  if (error.status === 409 && error.message.includes("is a folder")) return "is_directory";
  if (error.status === 409 || error.status === 400) return "invalid_path";
  throw error;
}

/** A `backend` for `createDeepAgent`. Each command runs in a verified sandbox, and all share one workspace. */
export class LimitproofSandbox extends BaseSandbox {
  readonly id: string;
  private readonly workspace: AgentWorkspace;

  constructor(options?: AdapterOptions) {
    super();
    this.workspace = new AgentWorkspace(options);
    this.id = this.workspace.name;
  }

  async execute(command: string): Promise<ExecuteResponse> {
    const execution = await this.workspace.run({ language: "shell", code: command });
    const { stdout, stderr, outcome, exitCode, truncated } = execution;
    const output = withNotes(stdout + stderr, await this.workspace.notesOn(execution));
    return { output, exitCode: outcome === "exited" ? exitCode : exitCode || 1, truncated };
  }

  async uploadFiles(files: [string, Uint8Array][]): Promise<FileUploadResponse[]> {
    const { client, name } = this.workspace;
    const responses: FileUploadResponse[] = [];
    for (const [path, bytes] of files) {
      const put = async (): Promise<null> => client.putFile(name, inWorkspace(path), bytes).then(() => null);
      responses.push({ path, error: await put().catch(fileError) });
    }
    return responses;
  }

  downloadFiles(paths: string[]): Promise<FileDownloadResponse[]> {
    const { client, name } = this.workspace;
    return Promise.all(
      paths.map(async (path) => {
        try {
          const response = await client.getFile(name, inWorkspace(path));
          return { path, content: new Uint8Array(await response.arrayBuffer()), error: null };
        } catch (error) {
          return { path, content: null, error: fileError(error) };
        }
      }),
    );
  }

  override ls(path: string): ReturnType<Base["ls"]> {
    return super.ls(inSandbox(path));
  }

  override read(path: string, offset?: number, limit?: number): ReturnType<Base["read"]> {
    return super.read(inSandbox(path), offset, limit);
  }

  override grep(pattern: string, path?: string, glob?: string | null, most?: number | null): ReturnType<Base["grep"]> {
    return super.grep(pattern, inSandbox(path ?? "/"), glob, most);
  }

  override glob(pattern: string, path?: string): ReturnType<Base["glob"]> {
    return super.glob(pattern, inSandbox(path ?? "/"));
  }

  override delete(path: string): ReturnType<Base["delete"]> {
    return super.delete(inSandbox(path));
  }
}
