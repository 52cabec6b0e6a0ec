import { act, screen, within } from "@testing-library/react";
import { expect, it, onTestFinished, vi } from "vitest";
import { recorded, recordedExecution } from "@/components/testing/recorded";
import { alertText, button, fill, input, server, show } from "@/components/testing/render";
import { ExecutionScreen } from "./execution-screen";

const web = recordedExecution("web");
const webSandbox = recorded.snapshot.sandboxes.find(({ name }) => name === "web")!;

async function open({ id }: { id: string }) {
  const user = await show(<ExecutionScreen id={id} />, `/executions/${id}`);
  await screen.findByRole("region", { name: "Replay" });
  return user;
}

it("opens a memory kill near its end, and plays it from the start", async () => {
  const user = await open(recordedExecution("oomKilled"));
  const opening = Number(input("Playhead").value);
  expect(opening).toBeGreaterThan(900);
  await user.selectOptions(input("Speed"), "0.1");
  await user.click(button("Play"));
  expect(Number(input("Playhead").value)).toBeLessThan(opening);
});

it("loses no time when several frames pass between two renders", async () => {
  const user = await open(recordedExecution("oomKilled"));
  const frames: FrameRequestCallback[] = [];
  vi.stubGlobal("requestAnimationFrame", (frame: FrameRequestCallback) => frames.push(frame));
  onTestFinished(() => void vi.unstubAllGlobals());
  await user.click(button("Play"));
  act(() => [0, 100, 200, 300].forEach((now) => frames.splice(0).forEach((frame) => frame(now))));
  expect(input("Playhead").value).toBe("300");
});

it("gives one command for all the limits that a container lacks, and does not point at a healthy host", async () => {
  await open(recordedExecution("unlimited"));
  screen.getByText(/update --cpus 0.5 --memory 128m --memory-swap 256m --pids-limit 64 unlimited$/);
  expect(screen.queryByText("Check the host")).toBeNull();
});

it("says that a container is stopping, with no Cancel that could not work", async () => {
  server.on(`POST /sandboxes/${web.sandboxId}/stop`, () => new Promise(() => {}));
  const user = await open(web);
  await user.click(button("Stop…"));
  await user.click(within(screen.getByRole("dialog")).getByRole("button", { name: "Stop" }));
  await screen.findByRole("heading", { name: "web is stopping" });
  expect([screen.queryByRole("dialog"), document.activeElement]).toEqual([null, button("Stop…")]);
});

it("takes a throttle in the form's own words, and as a percentage", async () => {
  const route = `POST /sandboxes/${web.sandboxId}/throttle`;
  server.on(route, () => webSandbox);
  server.snapshot({ sandboxes: [{ ...webSandbox, sample: { ...webSandbox.sample!, memoryBytes: 20 * 2 ** 20 } }] });
  const user = await open(web);
  await user.click(button("Throttle…"));
  await user.click(button("Apply"));
  expect(await alertText()).toBe("Enter at least one limit.");
  fill("Memory", "8m");
  await user.click(button("Apply"));
  screen.getByText("It uses 20 MiB now; enter more than that");
  fill("Memory", "");
  fill("CPU (cores)", "10 %");
  await user.click(button("Apply"));
  expect(server.callsTo(route).map(({ body }) => body)).toEqual([{ limits: { cpu: 0.1 } }]);
});

it("links to the new run when its container starts again", async () => {
  await open(web);
  expect(screen.queryByText("See the current run")).toBeNull();
  server.send({ type: "sandbox-removed", data: webSandbox });
  server.send({ type: "sandbox", data: { ...webSandbox, id: "again", activeExecutionIds: ["next"] } });
  expect((await screen.findByText("See the current run")).getAttribute("href")).toBe("/executions/next");
});
