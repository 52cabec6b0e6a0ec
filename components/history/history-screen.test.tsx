import { screen, within } from "@testing-library/react";
import { expect, it } from "vitest";
import { recorded, recordedExecution } from "@/components/testing/recorded";
import { button, fill, input, server, show } from "@/components/testing/render";
import type { ExecutionSummary, Page } from "@/lib/contract";
import { HistoryScreen } from "./history-screen";

const asked = () => decodeURIComponent(String(server.callsTo("GET /executions").at(-1)?.query));
const table = () => screen.findByRole("table", { name: "Executions" });
const row = async (text: RegExp) => within((await within(await table()).findByText(text)).closest("[role=row]")!);

async function open(query = "") {
  const user = await show(<HistoryScreen />, `/history${query}`);
  await table();
  return user;
}

it("makes a filter of each word on a row, and labels combine", async () => {
  const user = await open();
  const failed = await row(/^Exited 1 after/);
  for (const name of ["eval=sums", "model=small", "Exited 1"]) await user.click(failed.getByRole("button", { name }));
  await expect.poll(asked).toBe("outcome=exited&label=eval=sums&label=model=small&exitCode=1");
  await expect.poll(() => new URLSearchParams(location.search).getAll("label")).toEqual(["eval=sums", "model=small"]);
  await user.click(button(/^Label ?eval=sums/));
  await expect.poll(asked).toBe("outcome=exited&label=model=small&exitCode=1");
  await user.click(button("Clear filters"));
  await user.click((await row(/^web: /)).getByRole("button", { name: "web" }));
  await expect.poll(asked).toBe("containerName=web");
});

it("gives totals by a label, each of them a filter", async () => {
  server.on("GET /executions/totals", () => recorded.answers["/executions/totals?label=eval&groupBy=model"]);
  const user = await open("?groupBy=model");
  const totals = await screen.findByRole("status", { name: "Totals" });
  expect(totals.textContent).toBe("4 executions: 1 passed, 1 failed, 1 timed out, 1 killed for memory");
  await user.click(within(screen.getByRole("table", { name: "Totals by model" })).getByText("1 failed"));
  await expect.poll(asked).toBe("outcome=exited&label=model=small&exitCode=nonzero");
});

it("finds by Flagged and by Killed every row that wears the word, and searches output too", async () => {
  const user = await open("?q=boom");
  await user.selectOptions(input("Limits"), "Flagged");
  await user.selectOptions(input("Outcome"), "Killed");
  await expect
    .poll(asked)
    .toBe("outcome=killed&outcome=oom-killed&assurance=flagged&assurance=waived&q=boom&searchIn=all");
});

it("takes a date with no time as the whole day", async () => {
  await open();
  fill(/^From \(/, "2026-03-04");
  fill(/^To \(/, "2026-03-04");
  const [from, to] = [new Date(2026, 2, 4), new Date(2026, 2, 4, 23, 59, 59, 999)];
  await expect.poll(asked).toBe(`from=${from.toISOString()}&to=${to.toISOString()}`);
});

it("marks the old rows and totals as loading under a new filter", async () => {
  const user = await open();
  const totals = await screen.findByRole("status", { name: "Totals" });
  for (const path of ["/executions", "/executions/totals"]) server.on(`GET ${path}`, () => new Promise(() => {}));
  await user.selectOptions(input("Outcome"), "Refused");
  await screen.findByText("Loading…");
  for (const part of [totals, await table()]) expect(part.closest("[aria-busy=true]")).not.toBeNull();
});

it("keeps older rows as new ones come, and reads again only the first page and what changed", async () => {
  const made = (id: string): ExecutionSummary => ({ ...recordedExecution("passed"), id, summary: `Run ${id}` });
  let all = ["d", "c", "b", "a"].map(made);
  server.on("GET /executions", ({ query }): Page<ExecutionSummary> => {
    if (query.has("id")) return { items: all.filter(({ id }) => id === query.get("id")), nextCursor: null };
    return query.has("cursor")
      ? { items: all.slice(-2), nextCursor: null }
      : { items: all.slice(0, 2), nextCursor: "1" };
  });
  const links = () =>
    within(screen.getByRole("rowgroup"))
      .getAllByRole("link")
      .map((link) => link.textContent);
  await (await open()).click(button("Show older"));
  await expect.poll(links).toEqual(["Run d", "Run c", "Run b", "Run a"]);
  all = [made("e"), ...all.slice(0, 3), { ...made("a"), summary: "Ended" }];
  server.send({ type: "execution", data: all.at(-1)! });
  await expect.poll(links).toEqual(["Run e", "Run d", "Run c", "Run b", "Ended"]);
  expect(server.callsTo("GET /executions").filter(({ query }) => query.has("cursor"))).toHaveLength(1);
});
