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

it("opens an engine with several hosts on the faulty one, and shows and proves only the chosen one", async () => {
  const [ok, noCpu] = ["ok", "no-cpu"].map((name) => recorded.snapshot.engines.find((each) => each.name === name)!);
  const hosts = [ok!.hosts[0]!, { ...noCpu!.hosts[0]!, name: "second", kernelVersion: "5.4.0" }];
  server.snapshot({ engines: [{ ...ok!, hosts }] });
  server.on("POST /proofs", () => noImage);
  const user = await show(<HostScreen />, "/host?engine=ok");
  await screen.findByText(/^This host cannot enforce/);
  expect(screen.getByRole("region", { name: "About this engine" }).textContent).toContain("5.4.0");
  await user.click(screen.getByRole("button", { name: "Prove this host" }));
  await expect.poll(() => server.callsTo("POST /proofs")).toMatchObject([{ body: { host: "second" } }]);
  expect(screen.queryByRole("progressbar")).toBeNull();

  await user.selectOptions(screen.getByLabelText("Host"), hosts[0]!.name);
  await screen.findByText("This host can enforce every limit");
  await screen.findByText(/proofs could not be judged/);
});

it("says once why no proof could run", async () => {
  await show(<HostScreen />, "/host?engine=ok");
  const card = await screen.findByRole("region", { name: "Proofs under load" });
  await screen.findByText(/proofs could not be judged/);
  expect(card.textContent.split(noImage.proofs[0]!.cause!.message)).toHaveLength(2);
});
