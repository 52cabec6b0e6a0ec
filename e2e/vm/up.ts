import { once } from "node:events";
import { bootGuest } from "./boot-guest";

// Keeps a guest up to explore by hand. Arguments go on its kernel's boot line.
const vm = await bootGuest(process.argv.slice(2).join(" "));
console.log(`Log in:     ssh ${vm.sshFlags.join(" ")} guest`);
console.log(`Test on it: LIMITPROOF_VM=${vm.folder} npx vitest run --config e2e/vm/vitest.config.ts FILE`);
await Promise.race([once(process, "SIGINT"), once(process, "SIGTERM")]);
await vm.down();
