import { beforeAll, it } from "vitest";
import { shellQuote } from "../../lib/contract";
import { checkStack, STACKS_CONFIG, type StackHost } from "../lab/check-stack";
import { STACKS } from "../lab/stacks";
import { bootGuest } from "./boot-guest";
import { NO_POOL, startGuestServer } from "./guest-app";
import { SOCKETS } from "./vm";
import { untilReachable } from "./waits";

let host: StackHost;

beforeAll(async () => {
  const vm = await bootGuest();
  await vm.run("sudo modprobe -a fuse tun");
  const server = await startGuestServer(vm, `${NO_POOL}\n${STACKS_CONFIG}`);
  await untilReachable(server.client, "default");
  host = {
    client: server.client,
    docker: (...args) => vm.docker("system", args.map(shellQuote).join(" ")),
    socket: SOCKETS.system,
    dataFolder: await vm.run("mktemp -d"),
  };
  return () => server.stop();
});

it.for(STACKS)("is right on cgroup v2, without root, about a container like $name", (stack) => checkStack(stack, host));
