import { expect, it, onTestFinished } from "vitest";
import { Client } from "../../lib/client";
import { packagePath } from "../../lib/util/package-path";
import { APP_FOLDER, bootGuest } from "./boot-guest";
import { exceptions } from "./probes";
import { freePort } from "./vm";
import { untilReachable } from "./waits";

/** The steps of docs/install.md. The link stands for a global install, and the one CPU is for the emulator. */
const INSTALL = `set -e
  sudo ln -s ${APP_FOLDER}/dist/cli.js /usr/local/bin/limitproof
  printf '[Service]\\nCPUAffinity=2\\n' | sudo install -D -m 644 /dev/stdin /etc/systemd/system/limitproof.service.d/cpu.conf
  sudo useradd --system --home-dir /var/lib/limitproof --groups docker limitproof
  echo 'ceilings: { pids: 100 }' | sudo tee /etc/limitproof.yaml
  echo LIMITPROOF_CONFIG=/etc/limitproof.yaml | sudo tee /etc/limitproof.env
  sudo cp ${APP_FOLDER}/deploy/limitproof.service /etc/systemd/system/
  sudo systemctl enable --now limitproof`;

it("serves under the shipped systemd unit with the host's evidence, and stops cleanly", async () => {
  const vm = await bootGuest();
  await vm.copy(packagePath(), ["deploy/limitproof.service"], APP_FOLDER);
  await vm.run(INSTALL);
  onTestFinished(async () => void (await vm.run("sudo systemctl disable --now limitproof")));
  const journal = () => vm.run("sudo journalctl --unit limitproof");
  await expect.poll(journal).toContain("limitproof is ready");
  const token = await vm.run("sudo cat /var/lib/limitproof/admin-token");
  expect(await journal()).not.toContain(token);

  const port = await freePort();
  await vm.forward(`127.0.0.1:${port}:127.0.0.1:4780`);
  const client = new Client({ url: `http://127.0.0.1:${port}`, token });
  await untilReachable(client, "default");
  expect((await client.getAllowance()).ceilings).toEqual({ pids: 100 });
  const execution = await client.run({ code: "print(6*7)", timeoutMs: 120_000 });
  expect(execution.stdout).toBe("42\n");
  expect(exceptions(execution)).toEqual({ cpuset: "not-set", io: "not-set", openFiles: "not-set" });
  expect(execution.verdicts.flatMap(({ evidence }) => evidence.filter(({ inside }) => inside))).toEqual([]);

  await vm.run("sudo systemctl stop limitproof");
  expect(await vm.run("systemctl show --property Result limitproof")).toBe("Result=success");
});
