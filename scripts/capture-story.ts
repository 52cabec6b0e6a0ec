// Makes the recording that ships in the package, from a server in a fresh guest of the VM suite.
import { bootGuest } from "../e2e/vm/boot-guest";
import { installApp, NO_POOL, startGuestServer } from "../e2e/vm/guest-app";
import { playStory, shipStory } from "../e2e/vm/story";

const vm = await bootGuest();
try {
  await installApp(vm);
  const server = await startGuestServer(vm, NO_POOL);
  shipStory(await playStory(vm, server.client).finally(server.stop));
} finally {
  await vm.down();
}
