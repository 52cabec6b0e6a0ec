import type { LiveMessage, Sandbox } from "@/lib/contract";

type Snapshot = Extract<LiveMessage, { type: "snapshot" }>["data"];

/** The stream's snapshot, kept up to date. A part that did not change stays the same object. */
export type LiveState = Omit<Snapshot, "sandboxes"> & { sandboxes: ReadonlyMap<string, Sandbox> };

/** Any message that is named after a list of the snapshot, as `engines` is, replaces that list with its `items`. */
export function applyMessages(before: LiveState | undefined, messages: readonly LiveMessage[]): LiveState | undefined {
  let state = before;
  let copy: Map<string, Sandbox> | undefined;
  for (const message of messages) {
    const { type, data } = message;
    if (type === "snapshot") {
      copy = new Map(data.sandboxes.map((sandbox) => [sandbox.id, sandbox]));
      state = { ...data, sandboxes: copy };
    } else if (!state) continue;
    else if (type === "sandbox" || type === "sandbox-removed" || type === "samples") {
      if (!copy) state = { ...state, sandboxes: (copy = new Map(state.sandboxes)) };
      applyToSandboxes(copy, message);
    } else if (type in state && "items" in data) state = { ...state, [type]: data.items };
  }
  return state;
}

function applyToSandboxes(sandboxes: Map<string, Sandbox>, { type, data }: LiveMessage): void {
  if (type === "sandbox") sandboxes.set(data.id, data);
  else if (type === "sandbox-removed") sandboxes.delete(data.id);
  else if (type === "samples") {
    for (const { id, sample } of data.items) {
      const sandbox = sandboxes.get(id);
      if (sandbox) sandboxes.set(id, { ...sandbox, sample });
    }
  }
}
