import type { Command } from "commander";
import { Client } from "../../client";
import { ADMIN_NAME, LimitproofError, REQUEST_CAPS } from "../../contract";
import { remoteCommand, withServer, type RemoteFlags } from "../remote/remote-command";

export function mcpCommand(): Command {
  return remoteCommand("mcp", "serve MCP on standard input and output, for an agent to run code with").action(
    (flags: RemoteFlags) =>
      withServer(flags, async ({ client: given, url, siteUrl }) => {
        const [{ serveStdio, StdioServerTransport }, { clientBackend }, { createMcpServer }] = await Promise.all([
          import("@modelcontextprotocol/server/stdio"),
          import("../../mcp/client-backend"),
          import("../../mcp/mcp-server"),
        ]);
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
        const server = serveStdio(() => createMcpServer(backend), { transport });
        // Closing cancels the calls in flight, which kills their executions.
        for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => void server.close());
      }),
  );
}
