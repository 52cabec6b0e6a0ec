import { fireEvent, screen } from "@testing-library/react";
import { beforeEach, expect, it } from "vitest";
import { recorded, recordedExecution } from "@/components/testing/recorded";
import { alertText, button, fill, input, reload, server, show } from "@/components/testing/render";
import { refusal } from "@/components/testing/replay-server";
import type { Execution, ExecutionRequest } from "@/lib/contract";
import { MOST_ATTACHED_BYTES } from "./attachments";
import { RunScreen } from "./run-screen";

const passed = recordedExecution("passed");
const running: Execution = { ...passed, id: "long", state: "running", outcome: null, summary: "Running" };
const sent = () => server.callsTo("POST /executions").map(({ body }) => body as ExecutionRequest);
const result = () => screen.findByRole("region", { name: "Result" });

async function ready<T>(shown: Promise<T>): Promise<T> {
  const user = await shown;
  await screen.findByLabelText("Code");
  return user;
}
const open = (address = "/run") => ready(show(<RunScreen />, address));
const reopen = () => ready(reload(<RunScreen />));

function answerWith(execution: Execution) {
  server.on("POST /executions", () => execution);
  server.stream(`/executions/${execution.id}/stream`, [{ type: "execution", data: execution }], !!execution.outcome);
}
beforeEach(() => server.on("POST /executions", () => passed));

it("sends attached and dropped files byte for byte, and refuses too many bytes before reading them", async () => {
  const user = await open();
  await user.upload(input("Files to attach"), new File([new Uint8Array([255, 0])], "a,b.bin"));
  await screen.findByRole("button", { name: "Remove a,b.bin" });
  const drop = (file: File) => fireEvent.drop(input("Code"), { dataTransfer: { types: ["Files"], files: [file] } });
  drop(new File([], "empty.txt"));
  await screen.findByRole("button", { name: "Remove empty.txt" });
  drop(Object.defineProperty(new File([], "big"), "size", { value: MOST_ATTACHED_BYTES }));
  expect(await alertText()).toMatch(/a run takes up to 11 MiB/);
  await user.click(button("Run"));
  await result();
  expect(sent()[0]!.files).toEqual([
    { path: "a,b.bin", content: "/wA=", encoding: "base64" },
    { path: "empty.txt", content: "", encoding: "base64" },
  ]);
});

it("keeps edits to an earlier run through a reload, and can bring back the draft that it replaced", async () => {
  await open();
  fill("Code", "my work");
  await open(`/run?from=${passed.id}`);
  expect(input("Code").value).toBe(passed.request.code);
  fill("Code", "edited");
  await expect.poll(() => location.search).toBe("");
  const user = await reopen();
  expect(input("Code").value).toBe("edited");
  await user.click(button("Undo"));
  expect(input("Code").value).toBe("my work");
});

it("keeps variables between screens, stores no value, and after a reload names them", async () => {
  await open();
  fill("Variables", "API_KEY=hunter2\npasted-secret");
  await show(<p>Another screen</p>);
  await open();
  expect(input("Variables").value).toContain("API_KEY=hunter2");
  expect(sessionStorage.getItem("limitproof.draft")).not.toMatch(/hunter2|pasted/);
  await reopen();
  screen.getByText(/^Enter API_KEY under Variables/);
  fill("Variables", "API_KEY=new");
  expect(screen.queryByText(/^Enter API_KEY/)).toBeNull();
});

it("gives another caller an empty form", async () => {
  await open();
  fill("Code", "private");
  server.on("GET /session", () => ({ ...recorded.answers["/session"]!, caller: { name: "agent", scope: "run" } }));
  await reopen();
  expect(input("Code").value).not.toBe("private");
});

it("runs once on a double click, keeps the focus, and has Kill again after a visit elsewhere", async () => {
  answerWith(running);
  const user = await open();
  await user.dblClick(button("Run"));
  await result();
  expect(document.activeElement).toBe(button("Run"));
  await user.click(button("Run"));
  expect([sent().length, server.callsTo("POST /executions/long/kill").length]).toEqual([1, 0]);

  await show(<p>Another screen</p>);
  await open();
  (await screen.findByRole("button", { name: "Kill" })).focus();
  server.send({ type: "execution", data: { ...passed, id: "long" } }, "/executions/long/stream");
  await expect.poll(() => screen.queryByRole("button", { name: "Kill" })).toBeNull();
  expect((await result()).contains(document.activeElement)).toBe(true);
});

it("does not say that nothing ran when the reply is lost, and asks again under the same key", async () => {
  server.on("POST /executions", () => Promise.reject(new TypeError("Failed to fetch")));
  const user = await open();
  await user.click(button("Run"));
  expect(await alertText()).toMatch(/^No answer came.*never run twice/);
  server.on("POST /executions", () => passed);
  await user.click(button("Run"));
  await result();
  expect(new Set(server.callsTo("POST /executions").map(({ headers }) => headers.get("idempotency-key"))).size).toBe(1);
});

it("replaces nothing while the examples are looked through, and gives the focus back", async () => {
  const user = await open();
  fill("Code", "my work");
  button("Examples").focus();
  await user.keyboard("{ArrowDown}{Enter}{ArrowDown}");
  expect(input("Code").value).toBe("my work");
  await user.click(button(/^Memory hog/));
  expect([document.activeElement, input("Code").value]).toEqual([button("Examples"), expect.stringMatching(/16 MiB/)]);
  button("Undo");
});

it("words a mistake as the form does, and takes the last result away", async () => {
  const user = await open(`/run?execution=${passed.id}`);
  await result();
  fill("Time (seconds)", "0");
  fill("CPU pinning", "1-0");
  fill("Processes", "99999999");
  await user.click(button("Run"));
  const said = await alertText();
  expect(said).toContain("Time (seconds): must be 0.001 seconds or more");
  expect(said).toContain("CPU pinning: 1-0 runs backwards; try 0-1");
  expect(said).toContain("Processes: must be 4194304 or less");
  expect([screen.queryByRole("region", { name: "Result" }), sent()]).toEqual([null, []]);

  for (const label of ["CPU pinning", "Processes"]) fill(label, "");
  fill("Time (seconds)", "900");
  server.on("POST /executions", () => refusal("forbidden", "timeoutMs: this token may ask for at most 30000; ask"));
  await user.click(button("Run"));
  await screen.findByText("this token may ask for at most 30 seconds; ask", { selector: "[id$=note]" });
});

it("blames the field and not the host for CPUs that do not exist, and warns of more memory than the host has", async () => {
  answerWith(recordedExecution("noSuchCpu"));
  const user = await open();
  fill("Memory", "9999g");
  screen.getByText(/^More than the host's/);
  await user.click(button("Run"));
  expect(await alertText()).toMatch(/CPU pinning: .*CPUs are not available/);
  expect([input("CPU pinning").getAttribute("aria-invalid"), screen.queryByText("Check the host")]).toEqual([
    "true",
    null,
  ]);

  answerWith({ ...passed, request: { ...passed.request, limits: { ...passed.request.limits, memory: 2 ** 50 } } });
  await user.click(button("Run"));
  await screen.findByText("Its memory limit protects nothing");
});
