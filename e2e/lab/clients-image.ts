import { randomUUID } from "node:crypto";
import { createWriteStream, mkdtempSync, realpathSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { pipeline } from "node:stream/promises";
import { findPrograms } from "../../lib/images/find-programs";
import { RootFs } from "../../lib/images/root-fs";
import { addSharedLibraries } from "../../lib/images/shared-libraries";
import { tarOf } from "../../lib/images/tar-of";
import { output } from "../../scripts/setup/commands";
import { TEST_IMAGE, type LabEngine } from "./engines";
import { runFolder } from "./lab-run";

const TRUST = ["SSL_CERT_FILE", "PIP_CERT", "CURL_CA_BUNDLE", "GIT_SSL_CAINFO", "NODE_EXTRA_CA_CERTS"];

/** The test image with this host's pip, npm, curl and git, which trust `certificate`. Returns its tag. */
export async function clientsImage(engine: LabEngine, certificate: string) {
  const [folder, root] = [mkdtempSync(join(runFolder(), "clients-")), new RootFs()];
  for (const name of ["curl", "git"]) root.copyProgram(findPrograms(name)[0]!);
  const helpers = (await output("git", ["--exec-path"])).trim();
  for (const name of ["git-remote-http", "git-remote-https"]) root.copyProgram(join(helpers, name));
  await addSharedLibraries(root);

  root.copy(dirname(dirname(realpathSync(findPrograms("npm")[0]!))), {
    to: "/opt/npm",
    except: /^(docs|man|gyp)$/,
  });
  root.add("/usr/bin/npm", { type: "symlink", target: "/opt/npm/bin/npm-cli.js" });
  root.copy(/ from (.*) \(/.exec(await output("pip3", ["--version"]))![1]!, { to: "/opt/pip/pip" });
  writeFileSync(join(folder, "pip"), '#!/bin/sh\nexec python3 /opt/pip/pip "$@"\n', { mode: 0o755 });
  root.copy(join(folder, "pip"), { to: "/usr/bin/pip" });
  root.copy(certificate, { to: "/etc/site.pem" });
  await pipeline(tarOf(root.entries), createWriteStream(join(folder, "layer.tar")));

  const [id, tag] = [await engine.docker("create", "--network", "none", TEST_IMAGE), `limitproof-test/${randomUUID()}`];
  await output("sh", ["-c", 'docker --host "$0" cp - "$1:/" <layer.tar', engine.url, id], { cwd: folder });
  await engine.docker("commit", ...TRUST.flatMap((name) => ["--change", `ENV ${name}=/etc/site.pem`]), id, tag);
  await engine.docker("rm", id);
  return tag;
}
