import { mkdirSync } from "node:fs";
import { output } from "../../scripts/setup/commands";

/** Makes an authority in `folder`, with a client's files as Docker names them and server.pem for 127.0.0.1. */
export async function makeCertificates(folder: string): Promise<string> {
  mkdirSync(folder, { recursive: true });
  const issue = (cert: string, key: string, ...more: string[]) => {
    const request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2".split(" ");
    const names = ["-subj", `/CN=${cert}`, "-out", `${cert}.pem`, "-keyout", `${key}.pem`];
    return output("openssl", [...request, ...names, ...more], { cwd: folder });
  };
  const signed = ["-CA", "ca.pem", "-CAkey", "ca-key.pem", "-addext", "basicConstraints=CA:FALSE"];
  await issue("ca", "ca-key");
  await issue("cert", "key", ...signed);
  await issue("server", "server-key", ...signed, "-addext", "subjectAltName=IP:127.0.0.1");
  return folder;
}
