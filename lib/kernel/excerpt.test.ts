import { expect, it } from "vitest";
import { LIMIT_NAMES } from "../contract";
import * as fixture from "../limits/fixtures/evidence";
import { judge } from "../limits/fixtures/judged";
import { READS } from "../limits/registry";
import { excerpt } from "./excerpt";

const { EVERY_LIMIT, evidenceOf, HOLDING, interfaces, mounts, routeThrough, status, tmpfsAt } = fixture;

it.each<[string, fixture.Facts]>([
  ["every limit holds", {}],
  ["root has every power", status({ Uid: "0\t0\t0\t0", CapBnd: "000001ffffffffff", NoNewPrivs: "0", Seccomp: "0" })],
  ["a capability is inheritable", status({ CapInh: "0000000000000001" })],
  ["the root is writable", mounts("rw", tmpfsAt("/tmp", "rw"))],
  ["there is a volume", mounts("ro", "130 103 254:0 /v /data rw - ext4 /dev/vda rw,discard")],
  ["there is an interface", interfaces("lo", "a|b")],
  ["a tunnel has a route", { ...interfaces("lo", "sit0"), ...routeThrough("sit0") }],
])("changes no verdict when %s", (_, facts) => {
  const whole = { ...HOLDING[2], ...facts };
  const cut = Object.fromEntries(
    READS.proc.map((file) => [`proc/${file}`, excerpt(file, whole[`proc/${file}`] ?? "")]),
  );
  for (const name of LIMIT_NAMES) {
    const ask = { by: "request", value: EVERY_LIMIT[name] } as const;
    const { evidence, ...verdict } = judge(name, ask, evidenceOf(whole));
    expect(judge(name, ask, evidenceOf(whole, cut))).toMatchObject(verdict);
  }
});

it("keeps nothing that traffic or the program changes", () => {
  expect(excerpt("net/dev", " face |bytes\n    lo: 8123 40\n  eth0:99999999 7\n")).toBe("lo:\neth0:");
  expect(excerpt("status", "Name:\tSeccomp: 2\nVmRSS:\t900 kB\nSeccomp:\t0\n")).toBe("Seccomp:\t0");
});
