import { beforeAll, describe, expect, it } from "vitest";
import { sharedEngine, TEST_IMAGE, type LabEngine } from "../lab/engines";

describe("the starter image, as nobody on a read-only root", () => {
  let engine: LabEngine;
  let id: string;
  const inside = (...command: string[]) => engine.docker("exec", id, ...command);

  beforeAll(async () => {
    engine = await sharedEngine("ok");
    const flags = "--user 65534:65534 --read-only --tmpfs /tmp --workdir /tmp --network none --cap-drop ALL";
    id = await engine.run(...flags.split(" "), TEST_IMAGE, "sleep", "300");
  });

  it("runs a shell pipeline of the usual tools", async () => {
    const script = `seq 100 | sed s/0/1/ | grep 1 | awk '{ n += $1 } END { print n }' >n; chmod 600 n; cat n
      dd if=/dev/zero bs=1 count=3 2>/dev/null | sha256sum | head -c 8; echo; whoami; stat -c %a /var/tmp`;
    expect(await inside("sh", "-ec", script)).toBe("1153\n709e80c8\nnobody\n1777");
  });

  it("imports all of Python's standard library that needs no display", async () => {
    const code = `
import importlib, sys
absent = {"antigravity", "this", "idlelib", "tkinter", "turtle", "turtledemo", "ensurepip", "lib2to3", "distutils",
          "msilib", "msvcrt", "nt", "winreg", "winsound", "nis", "ossaudiodev", "spwd"}
names = [name for name in sys.stdlib_module_names if name[0] != "_" and name not in absent]
for name in names: importlib.import_module(name)
print(len(names) > 150)`;
    expect(await inside("python3", "-W", "ignore", "-c", code)).toBe("True");
  });

  it("runs Python that uses native modules, processes and names", async () => {
    const code = `
import ctypes, ctypes.util, getpass, multiprocessing, socket, sqlite3, ssl, subprocess, sys
ssl.create_default_context()
with multiprocessing.Pool(2) as pool: print(pool.map(abs, [-1, -2]))
print(sqlite3.connect(":memory:").execute("select 6 * 7").fetchone()[0])
print(ctypes.CDLL(ctypes.util.find_library("c")).strlen(b"four"))
print(socket.gethostbyname("localhost"), getpass.getuser(), "é")
print(subprocess.check_output([sys.executable, "-c", "print(1)"], text=True))`;
    expect(await inside("python", "-c", code)).toBe("[1, 2]\n42\n4\n127.0.0.1 nobody é\n1");
  });

  it("runs a Node module that imports CommonJS and fetches from itself", async () => {
    const code = `
import { writeFileSync } from "node:fs";
import { createServer } from "node:http";
writeFileSync("answer.cjs", "exports.answer = 42");
const { answer } = await import("/tmp/answer.cjs");
const server = createServer((request, response) => response.end(String(answer))).listen(8080, "localhost");
await new Promise((resolve) => server.once("listening", resolve));
console.log(await (await fetch("http://localhost:8080")).text());
process.exit();`;
    expect(await inside("node", "--input-type=module", "-e", code)).toBe("42");
  });
});
