import { cleanup, configure, fireEvent, render, screen } from "@testing-library/react";
import { userEvent, type UserEvent } from "@testing-library/user-event";
import { enableHistorySync, NuqsAdapter } from "nuqs/adapters/react";
import type { ReactNode } from "react";
import { queryClient } from "@/components/data/api";
import { dropDeskFromMemory } from "@/components/run/saved-draft";
import { Shell } from "@/components/shell/shell";
import { ReplayServer } from "./replay-server";

/** Each test gets a new one. */
export let server: ReplayServer;

configure({ asyncUtilTimeout: 10_000 });
enableHistorySync();
// Nothing is laid out here, and a virtual list needs its rows to have some height.
Object.defineProperty(HTMLElement.prototype, "offsetHeight", { configurable: true, value: 40 });

export function resetPage(): void {
  leave();
  server?.hangUp();
  server = new ReplayServer();
  globalThis.fetch = server.fetch;
  localStorage.clear();
  sessionStorage.clear();
}

function leave(): void {
  cleanup();
  queryClient.clear();
  dropDeskFromMemory();
}

/** Shows a screen inside the shell, at an address. Called again, it is a move to another screen of the same tab. */
export async function show(page: ReactNode, address = "/"): Promise<UserEvent> {
  cleanup();
  history.replaceState(null, "", address);
  render(
    <NuqsAdapter>
      <Shell>{page}</Shell>
    </NuqsAdapter>,
  );
  await screen.findByTitle(/^Scope: /);
  return userEvent.setup();
}

/** Shows the screen again with nothing kept but the address and the browser's storage. */
export function reload(page: ReactNode): Promise<UserEvent> {
  leave();
  return show(page, location.pathname + location.search);
}

export function button(name: string | RegExp): HTMLElement {
  return screen.getByRole("button", { name });
}

export function input(label: string | RegExp): HTMLInputElement {
  return screen.getByLabelText(label, { selector: "input:not([type=checkbox]), textarea, select" });
}

/** Puts text in a field at once, as pasting over it would. */
export function fill(label: string | RegExp, value: string): void {
  fireEvent.change(input(label), { target: { value } });
}

export async function alertText(): Promise<string> {
  return (await screen.findByRole("alert")).textContent;
}
