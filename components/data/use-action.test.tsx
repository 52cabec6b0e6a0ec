import { screen } from "@testing-library/react";
import { expect, it } from "vitest";
import { ActionError } from "@/components/controls/action-error";
import { Button } from "@/components/controls/button";
import { refusal } from "@/components/testing/replay-server";
import { server, show } from "@/components/testing/render";
import { api } from "./api";
import { useAction } from "./use-action";

function Form() {
  const action = useAction((_: void, idempotencyKey) => api.run({ code: "1", wait: false }, { idempotencyKey }));
  return (
    <>
      <Button busy={action.pending} onClick={() => action.run()}>
        Go
      </Button>
      <ActionError title="Nothing was run" action={action} />
      {action.done && <p>Done</p>}
    </>
  );
}
const go = () => screen.getByRole<HTMLButtonElement>("button", { name: "Go" });
const keys = () => new Set(server.callsTo("POST /executions").map(({ headers }) => headers.get("idempotency-key")));

it("acts once on a double click, however quick the answer", async () => {
  server.on("POST /executions", () => ({}));
  await (await show(<Form />)).dblClick(go());
  await screen.findByText("Done");
  expect(server.callsTo("POST /executions")).toHaveLength(1);
});

it("keeps the focus on a busy button, which does nothing", async () => {
  server.on("POST /executions", () => new Promise(() => {}));
  const user = await show(<Form />);
  go().focus();
  await user.keyboard("{Enter}{Enter}");
  expect([document.activeElement, go().disabled, go().getAttribute("aria-disabled")]).toEqual([go(), false, "true"]);
  expect(server.callsTo("POST /executions")).toHaveLength(1);
});

it("claims nothing when the reply is lost, and asks again with the same key", async () => {
  server.on("POST /executions", () => Promise.reject(new TypeError("Failed to fetch")));
  const user = await show(<Form />);
  await user.click(go());
  expect((await screen.findByRole("alert")).textContent).toMatch(/^No answer came/);
  server.on("POST /executions", () => refusal("queue-full", "The queue is full"));
  await user.click(go());
  await screen.findByText("Nothing was run");
  expect(keys().size).toBe(1);
  await user.click(go());
  await expect.poll(() => keys().size).toBe(2);
});
