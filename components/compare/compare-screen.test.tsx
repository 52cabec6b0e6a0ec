import { screen, within } from "@testing-library/react";
import { expect, it } from "vitest";
import { recordedExecution } from "@/components/testing/recorded";
import { button, reload, server, show } from "@/components/testing/render";
import { LOAD_LABELS, type DemoRequest, type Execution } from "@/lib/contract";
import { CompareScreen } from "./compare-screen";

const passed = recordedExecution("passed");
const compare = (a: Execution, b: Execution) => show(<CompareScreen />, `/compare?a=${a.id}&b=${b.id}`);
const legs = () => server.callsTo("POST /demos").map(({ body }) => (body as DemoRequest).leg);

function half(id: string, state: Execution["state"]): Execution {
  const request = { ...passed.request, labels: { [LOAD_LABELS.demo]: "loops" } };
  const data = { ...passed, id, state, request, outcome: state === "finished" ? passed.outcome : null };
  server.stream(`/executions/${id}/stream`, [{ type: "execution", data }], state === "finished");
  return data;
}

async function startDemo() {
  server.on("POST /demos", ({ body }) => half((body as DemoRequest).leg!, "running"));
  const user = await show(<CompareScreen />, "/compare");
  await user.dblClick(await screen.findByRole("button", { name: /^Eight loops/ }));
  await screen.findByRole("region", { name: "Side B" });
  return user;
}

it("gives no CPU figure for a run too short to have one", async () => {
  await compare(passed, recordedExecution("brief"));
  const side = await screen.findByRole("heading", { name: /Limited to 0.1 cores/ });
  expect(side.parentElement!.textContent).toContain("too short to measure");
  expect(side.parentElement!.querySelector("data")).toBeNull();
  expect(screen.queryByRole("region", { name: "CPU chart" })).toBeNull();
});

it("shows time limits that differ", async () => {
  await compare(passed, recordedExecution("timedOut"));
  const table = await screen.findByRole("table", { name: "Limits that differ" });
  expect(within(table).getByRole("row", { name: /^Time/ }).textContent).toMatch(/after 30 s.*after 1 s/);
});

it("gives the cause and the fix for a flagged run on side A", async () => {
  const waived = recordedExecution("waived");
  await compare(waived, passed);
  const { cause, fix } = waived.verdicts.find(({ flagged }) => flagged)!;
  const notice = (await screen.findByText(/^A: .* on no-cpu$/)).parentElement!;
  expect(notice.textContent).toContain(cause!.message);
  await expect.poll(() => notice.textContent).toContain(fix!.commands[0]);
});

it("asks only for runs that started, and for more on request", async () => {
  server.on("GET /executions", ({ query }) =>
    query.has("cursor")
      ? { items: [recordedExecution("failed")], nextCursor: null }
      : { items: [passed], nextCursor: "1" },
  );
  const user = await show(<CompareScreen />, "/compare");
  await user.click(await screen.findByRole("button", { name: "Show older" }));
  await screen.findByText(/^Exited 1/);
  const wanted = server.callsTo("GET /executions")[0]!.query.getAll("assurance");
  expect([wanted.includes("held"), wanted.includes("not-run")]).toEqual([true, false]);
});

it("goes on with a demo after a reload, and starts nothing for someone who is sent its link", async () => {
  await startDemo();
  await expect.poll(() => location.search).toBe("?a=control");
  half("control", "finished");
  await reload(<CompareScreen />);
  await expect.poll(() => location.search).toBe("?a=control&b=limited");
  expect(legs()).toEqual(["control", "limited"]);

  await show(<CompareScreen />, "/compare?a=control");
  await screen.findByText("Choose the other execution");
  expect(legs()).toHaveLength(2);
});

it("does not pull a reader back from the recorded story", async () => {
  await startDemo();
  history.pushState(null, "", "/compare?recorded=1");
  await screen.findByText("The replay could not be read");
  server.send({ type: "execution", data: half("control", "finished") }, "/executions/control/stream");
  await reload(<CompareScreen />);
  await screen.findByText("The replay could not be read");
  expect([location.search, legs()]).toEqual(["?recorded=1", ["control"]]);
});

it("stops a demo", async () => {
  const user = await startDemo();
  server.on("POST /executions/control/kill", () => ({}));
  await user.click(button("Stop the demo"));
  expect(server.callsTo("POST /executions/control/kill")).toHaveLength(1);
  server.send({ type: "execution", data: half("control", "finished") }, "/executions/control/stream");
  await screen.findByText("Choose the other execution");
  expect(legs()).toEqual(["control"]);
});
