/** `plain` puts the program straight on the host's kernel. gVisor and a virtual machine give it a kernel of its own. */
export type RuntimeKind = "plain" | "gvisor" | "vm" | "unknown";

/** Null is the engine's default, for which its record names no runtime. */
export function runtimeKind(name: string | null | undefined): RuntimeKind {
  if (/^(|oci|runc|crun|youki|nvidia|io\.containerd\.runc\.v\d)$/.test(name ?? "")) return "plain";
  return /runsc|gvisor/i.test(name ?? "") ? "gvisor" : /kata/i.test(name ?? "") ? "vm" : "unknown";
}
