import type { EngineFacts } from "../contract";
import type { Binding } from "./binding";
import { dockerBinding } from "./docker/binding";

const BINDINGS: Record<EngineFacts["product"], Binding> = { docker: dockerBinding, podman: dockerBinding };

/** The binding that reads this engine's records. An execution that names no engine is read as Docker's. */
export function bindingFor(engine: Pick<EngineFacts, "product"> | null): Binding {
  return BINDINGS[engine?.product ?? "docker"];
}
