import { screen, within } from "@testing-library/react";
import { expect, it } from "vitest";
import { recorded } from "@/components/testing/recorded";
import { reload, server, show } from "@/components/testing/render";
import type { Attention, Sandbox, Service } from "@/lib/contract";
import { SandboxesScreen } from "./sandboxes-screen";

const model = recorded.snapshot.sandboxes.find(({ kind, flagged }) => kind === "observed" && !flagged)!;
const DOWN: Attention = { kind: "down", summary: "Exited 1.", since: model.startedAt, lastLines: [] };

function running(group: string | null, name: string, use: number, own: Partial<Sandbox> = {}): Sandbox {
  const sample = { ...model.sample!, cpuPercent: use, memoryBytes: 1000 - use, pids: use % 4 };
  return { ...model, id: name, name: `${name}-1`, service: { group, name }, sample, ...own };
}
const serviceOf = (group: string | null, name: string, ...attention: Attention[]): Service => ({
  engine: model.engine,
  group,
  name,
  image: "app",
  sandboxIds: [],
  attention,
});

function stack() {
  const sandboxes = [
    running("shop", "web", 5),
    running("blog", "site", 50),
    running(null, "proxy", 7),
    running("shop", "db", 20, { flagged: true }),
  ];
  const services = [
    ...sandboxes.map(({ service }) => serviceOf(service!.group, service!.name)),
    serviceOf("shop", "mailer", DOWN),
  ];
  server.snapshot({ sandboxes, services });
}

/** A group's header, or a row's name. */
const lines = () =>
  within(screen.getByRole("rowgroup"))
    .getAllByRole("row")
    .map((row) => (within(row).queryAllByRole("link")[0] ?? row.querySelector("span"))!.textContent);

it("puts a flag first, then attention, and then each project", async () => {
  stack();
  await show(<SandboxesScreen />);
  await expect
    .poll(lines)
    .toEqual([
      "Flagged, or in need of attention",
      "shop/db",
      "shop/mailer",
      "blog",
      "site",
      "shop",
      "web",
      "In no project",
      "proxy",
    ]);
  expect(screen.getByRole("link", { name: /^shop.*mailer/ }).getAttribute("href")).toBe(
    `/services?engine=${model.engine}&group=shop&name=mailer`,
  );
});

it.each([
  ["Sandbox", "blog/site proxy shop/db shop/mailer shop/web"],
  ["CPU", "blog/site shop/db proxy shop/web shop/mailer"],
  ["Memory", "shop/web proxy shop/db blog/site shop/mailer"],
  ["Processes", "proxy blog/site shop/web shop/db shop/mailer"],
  ["Limits", "shop/db blog/site shop/web proxy shop/mailer"],
])("sorts by %s across projects, and keeps that in the address", async (column, order) => {
  stack();
  const user = await show(<SandboxesScreen />);
  await user.click(await screen.findByRole("button", { name: column }));
  await expect.poll(() => location.search).toContain("sort=");
  await reload(<SandboxesScreen />);
  await expect.poll(() => lines().join(" ")).toBe(order);
});

it("filters by project or by kind of attention, from the address", async () => {
  stack();
  await show(<SandboxesScreen />, "/?q=BLOG");
  await expect.poll(lines).toEqual(["blog", "site"]);
  await show(<SandboxesScreen />, "/?q=down");
  await expect.poll(lines).toContain("shop/mailer");
  expect(lines()).toHaveLength(2);
});

it("keeps a service's own row while its container is replaced", async () => {
  stack();
  await show(<SandboxesScreen />);
  const row = (await screen.findByRole("link", { name: "web" })).closest("[role=row]")!;
  server.send({ type: "sandbox-removed", data: { id: "web" } });
  await expect.poll(() => row.textContent).toContain("Not running");
  server.send({ type: "sandbox", data: running("shop", "web", 5, { id: "next", paused: true }) });
  await expect.poll(() => row.textContent).toContain("Paused");
  expect(row.isConnected).toBe(true);
});
