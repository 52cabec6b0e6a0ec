import { bootGuest } from "./boot-guest";
import { installApp } from "./guest-app";
import { ADD_SWAP } from "./host-changes";

/** A boot takes minutes, so the files share one guest. Their `bootGuest` finds it by the variable. */
export default async function setup(): Promise<() => Promise<void>> {
  const vm = await bootGuest();
  process.env.LIMITPROOF_VM = vm.folder;
  await installApp(vm);
  await vm.run(ADD_SWAP);
  return () => vm.down();
}
