import { screen } from "@testing-library/react";
import { expect, it } from "vitest";
import { recorded } from "@/components/testing/recorded";
import { alertText, server, show } from "@/components/testing/render";
import { refusal } from "@/components/testing/replay-server";
import type { Page, ProofRun } from "@/lib/contract";
import { HostScreen } from "./host-screen";

const noImage = (recorded.answers["/proofs"] as Page<ProofRun>).items[0]!;

it("shows no other engine's health for a name that it does not know", async () => {
  await show(<HostScreen />, "/host?engine=nope");
  expect(await alertText()).toContain("There is no engine named “nope”");
  expect(screen.queryByText(/^This engine can/)).toBeNull();
});

it("starts one run of proofs on a double click, with no error", async () => {
  let run: ProofRun | undefined;
  server.on("GET /proofs", () => ({ items: run ? [run] : [], nextCursor: null }));
  server.on("POST /proofs", () => (run ? refusal("conflict", "Busy") : (run = { ...noImage, state: "running" })));
  const user = await show(<HostScreen />, "/host?engine=ok");
  await user.dblClick(await screen.findByRole("button", { name: "Prove this engine" }));
  await screen.findByRole("progressbar");
  expect([server.callsTo("POST /proofs").length, screen.queryByRole("alert")]).toEqual([1, null]);
});

it("says once why no proof could run", async () => {
  await show(<HostScreen />, "/host?engine=ok");
  const card = await screen.findByRole("region", { name: "Proofs under load" });
  await screen.findByText(/proofs could not be judged/);
  expect(card.textContent.split(noImage.proofs[0]!.cause!.message)).toHaveLength(2);
});
