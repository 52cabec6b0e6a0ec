import type { Command } from "commander";
import { remoteCommand, withServer, type RemoteFlags } from "../remote/remote-command";
import { printJson } from "../terminal/print-json";

export function linkCommand(): Command {
  return remoteCommand("link", "print the link that signs a browser in", "the link and whose it is").action(
    (flags: RemoteFlags) =>
      withServer(flags, async ({ client, token, siteUrl }) => {
        const { caller } = await client.getSession();
        const link = `${siteUrl}/?token=${encodeURIComponent(token)}`;
        if (flags.json) printJson({ link, url: siteUrl, caller });
        else console.log(link);
      }),
  );
}
