import type { Command } from "commander";
import { Client } from "../../client";
import { ADMIN_NAME, LimitproofError, REQUEST_CAPS } from "../../contract";
import { SharedFolder } from "../../copy/shared-folder";
import { remoteCommand, withServer, type RemoteFlags } from "../remote/remote-command";

export function mcpCommand(): Command {
  return remoteCommand("mcp", "serve MCP on standard input and output, for an agent to run code with")
    .option("--dir <PATH>", "let the agent copy files in and out below this folder")
    .action((flags: RemoteFlags & { dir?: string }) =>
      withServer(flags, async ({ client: given, url, siteUrl }) => {
        const [{ serveStdio, StdioServerTransport }, { clientBackend }, { createMcpServer }, { registerCopyTools }] =
          await Promise.all([
            import("@modelcontextprotocol/server/stdio"),
            import("../../mcp/client-backend"),
            import("../../mcp/mcp-server"),
            import("../../mcp/copy-tools"),
          ]);
        const folder = flags.dir === undefined ? null : await SharedFolder.open(flags.dir, flags.data);
        const { caller } = await given.getSession();
        if (caller.scope === "read") {
          throw new LimitproofError("forbidden", "LIMITPROOF_TOKEN: has the read scope; MCP needs run");
        }
        // The server's own token is found without anyone choosing it, and a model must not get its powers that way.
        const client =
          caller.name === ADMIN_NAME ? new Client({ url, token: (await given.getMcpToken()).secret }) : given;
        const backend = await clientBackend(client, siteUrl);
        // Above the API's cap, which answers with an error where the transport would hang up.
        const maxBufferSize = 2 * REQUEST_CAPS.bodyBytes;
        const transport = new StdioServerTransport(process.stdin, process.stdout, { maxBufferSize });
        const create = (): ReturnType<typeof createMcpServer> => {
          const tools = createMcpServer(backend);
          if (folder) registerCopyTools(tools, client, folder);
          return tools;
        };
        const server = serveStdio(create, { transport });
        // Closing cancels the calls in flight, which kills their executions.
        for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => void server.close());
      }),
    );
}
