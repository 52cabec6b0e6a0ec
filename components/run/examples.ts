import type { Language } from "@/lib/contract";

export const STARTERS: Record<Language, string> = {
  python: "print(6 * 7)\n",
  node: "console.log(6 * 7);\n",
  shell: "echo $((6 * 7))\n",
};

/** Each load ends by itself and stays small, since a waiver can run it on an engine that enforces nothing. */
export const EXAMPLES: Record<string, { language: Language; code: string }> = {
  "Busy loops": {
    language: "python",
    code: `# Eight loops that would each fill a core, for ten seconds.
import os, time

end = time.monotonic() + 10
for worker in range(8):
    if os.fork() == 0:
        while time.monotonic() < end:
            pass
        os._exit(0)

print("8 loops started", flush=True)
for worker in range(8):
    os.wait()
print(f"they got {sum(os.times()[2:4]) / 10:.2f} cores between them")
`,
  },
  "Memory hog": {
    language: "python",
    code: `# Takes 16 MiB at a time, up to 512 MiB.
import time

held = []
for step in range(1, 33):
    held.append(b"x" * 16 * 2**20)
    print(f"holding {step * 16} MiB", flush=True)
    time.sleep(0.1)
print("nothing stopped it")
`,
  },
  "Fork loop": {
    language: "python",
    code: `# Tries to start 100 processes.
import os, time

started = refused = 0
for attempt in range(100):
    try:
        if os.fork() == 0:
            time.sleep(5)
            os._exit(0)
        started += 1
    except BlockingIOError:
        refused += 1
    time.sleep(0.02)
print(f"{started} started, {refused} refused")
`,
  },
  "Fill the disk": {
    language: "shell",
    code: `# Tries to write 64 MiB to the working folder.
head -c 67108864 /dev/zero > big
wc -c big
rm big
`,
  },
  "Look around": {
    language: "shell",
    code: `echo "user:"; id
echo "privileges:"; grep -E 'CapBnd|NoNewPrivs|Seccomp:' /proc/self/status
echo "routes:"; cat /proc/net/route
echo "writing to /:"; touch /hello
`,
  },
  "Draw a picture": {
    language: "python",
    code: `# A file left in the working folder comes back with the result.
import struct, zlib

def shade(x, y):
    c = z = complex(x / 110 - 2.1, y / 110 - 1.1)
    for step in range(32):
        if abs(z) > 2:
            return 255 - step * 8
        z = z * z + c
    return 0

def chunk(kind, data):
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

rows = b"".join(b"\\0" + bytes(shade(x, y) for x in range(320)) for y in range(240))
with open("mandelbrot.png", "wb") as png:
    png.write(b"\\x89PNG\\r\\n\\x1a\\n" + chunk(b"IHDR", struct.pack(">IIBBBBB", 320, 240, 8, 0, 0, 0, 0)))
    png.write(chunk(b"IDAT", zlib.compress(rows)) + chunk(b"IEND", b""))
print("\\033[32mwrote\\033[0m mandelbrot.png")
`,
  },
};
