import { serviceId, type LiveMessage, type Sandbox, type Service } from "@/lib/contract";

type Snapshot = Extract<LiveMessage, { type: "snapshot" }>["data"];

/** The stream's snapshot, kept up to date. A part that did not change stays the same object. */
export type LiveState = Omit<Snapshot, "sandboxes" | "services"> & {
  sandboxes: ReadonlyMap<string, Sandbox>;
  /** By `serviceId`. */
  services: ReadonlyMap<string, Service>;
};

const keyed = (service: Service): [string, Service] => [serviceId(service), service];

/** A new kind of message needs a branch here, and nothing else. */
export function applyMessages(before: LiveState | undefined, messages: readonly LiveMessage[]): LiveState | undefined {
  let state = before;
  let copy: Map<string, Sandbox> | undefined;
  for (const message of messages) {
    const { type, data } = message;
    if (type === "snapshot") {
      copy = new Map(data.sandboxes.map((sandbox) => [sandbox.id, sandbox]));
      state = { ...data, sandboxes: copy, services: new Map(data.services.map(keyed)) };
    } else if (!state) continue;
    else if (type === "sandbox" || type === "sandbox-removed" || type === "samples") {
      if (!copy) state = { ...state, sandboxes: (copy = new Map(state.sandboxes)) };
      applyToSandboxes(copy, message);
    } else if (type === "engines") state = { ...state, engines: data.items };
    else if (type === "services") {
      const services = new Map([...state.services, ...data.items.map(keyed)]);
      for (const key of data.removed) services.delete(serviceId(key));
      state = { ...state, services };
    }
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
