import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { findPrograms } from "../../lib/images/find-programs";
import { until } from "../../scripts/setup/until";
import { makeCertificates } from "./certificates";
import { folderWith, startCommand } from "./commands";
import { fetchAt } from "./fetch-at";

/** Starts nginx with TLS on a socket of its own, for this test, and returns the fetch that reaches it. */
export async function startNginx(location: string): Promise<typeof fetch> {
  const folder = await makeCertificates(folderWith());
  const [socketPath, pidFile] = [join(folder, "socket"), join(folder, "pid")];
  const scratch = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map((kind) => `${kind}_temp_path ${kind};`);
  const config = `daemon off; master_process off; pid ${pidFile}; error_log stderr; events {}
    http {
      access_log off; ${scratch.join(" ")}
      server {
        listen unix:${socketPath} ssl; ssl_certificate server.pem; ssl_certificate_key server-key.pem;
        ${location}
      }
    }`;
  writeFileSync(join(folder, "nginx.conf"), config);
  const nginx = startCommand([findPrograms("nginx")[0]!, "-e", "stderr", "-p", folder, "-c", "nginx.conf"]);
  await until("nginx", () => existsSync(pidFile) || nginx.process.exitCode !== null);
  if (nginx.process.exitCode !== null) throw new Error((await nginx.ended).stderr);
  return fetchAt({ socketPath, host: "127.0.0.1", servername: "", ca: readFileSync(join(folder, "ca.pem")) });
}
