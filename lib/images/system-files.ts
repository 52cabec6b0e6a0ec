import type { RootFs } from "./root-fs";

export const CA_BUNDLE = "/etc/ssl/certs/ca-certificates.crt";

/** Written afresh, so that no account or host name of this machine reaches the image. */
const TEXTS = {
  "/etc/passwd": "root:x:0:0:root:/root:/bin/sh\nnobody:x:65534:65534:nobody:/tmp:/bin/sh\n",
  "/etc/group": "root:x:0:\nnobody:x:65534:\n",
  "/etc/hosts": "127.0.0.1 localhost\n::1 localhost\n",
  "/etc/nsswitch.conf": "passwd: files\ngroup: files\nhosts: files dns\n",
  "/etc/os-release": 'ID=limitproof-starter\nPRETTY_NAME="limitproof starter image"\n',
};

export function addSystemFiles(root: RootFs): void {
  for (const path of ["/tmp", "/var/tmp"]) root.add(path, { type: "directory", mode: 0o1777 });
  // Open to all, since a Python or Node of root's keeps its path below it.
  root.add("/root", { type: "directory", mode: 0o755 });
  for (const [path, text] of Object.entries(TEXTS)) root.add(path, { type: "text", text });
  for (const path of ["/usr/lib/locale/C.utf8", "/usr/lib/locale/C.UTF-8", "/etc/protocols", "/etc/services"]) {
    root.copy(path);
  }
  root.copy("/usr/share/zoneinfo", { except: /^(posix|right|localtime)$/ });
  for (const path of [CA_BUNDLE, "/etc/pki/tls/certs/ca-bundle.crt"]) root.copy(path, { to: CA_BUNDLE });
}
