import { screen } from "@testing-library/react";
import { expect, it } from "vitest";
import { SettingsScreen } from "@/components/settings/settings-screen";
import { recorded } from "@/components/testing/recorded";
import { alertText, button, server, show } from "@/components/testing/render";
import { refusal } from "@/components/testing/replay-server";
import { SIGN_IN } from "@/lib/contract";

it("says why a sign-in ended, on a screen that reads nothing live", async () => {
  await show(<p>A finished execution</p>);
  await expect.poll(() => server.callsTo("GET /events")).toHaveLength(1);
  server.on("GET /events", () => refusal("unauthorized", "Authorization: is required"));
  server.hangUp();
  await screen.findByText(/^You are signed out.*Your token was revoked/);
});

it("says so when signing out fails, and keeps the keys", async () => {
  localStorage.setItem(SIGN_IN.storage, "key.fileKey");
  server.on("DELETE /session", () => Promise.reject(new TypeError("Failed to fetch")));
  await (await show(<p>Any screen</p>)).click(button("Sign out"));
  expect(await alertText()).toMatch(/^You are still signed in/);
  expect(localStorage.getItem(SIGN_IN.storage)).toBe("key.fileKey");
});

it.each([
  ["agent", true],
  ["admin", false],
])("warns %s before the token agent is rotated: %s", async (name, warned) => {
  server.on("GET /session", () => ({ ...recorded.answers["/session"]!, caller: { name, scope: "admin" } }));
  const user = await show(<SettingsScreen />);
  await user.click(await screen.findByRole("button", { name: /^Rotate ?agent/ }));
  expect(screen.getByRole("dialog").textContent.includes("this signs you out")).toBe(warned);
});
