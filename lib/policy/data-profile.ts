import { MIB, type Profile } from "../contract";

/** Built from deploy/data.Dockerfile. It is never pulled, since whoever holds that name in a registry is not us. */
export const DATA_IMAGE = "limitproof/data";
export const DATA_PROFILE = "data";

/** Takes its isolation and runtime from `strict`, so that hardening one leaves no way round through the other. */
export function dataProfile(strict: Profile): Profile {
  return {
    ...strict,
    name: DATA_PROFILE,
    description: "pandas and matplotlib, with one core, 512 MiB and a minute. Otherwise as strict.",
    images: { ...strict.images, python: DATA_IMAGE, shell: DATA_IMAGE },
    limits: { ...strict.limits, cpu: 1, memory: 512 * MIB, tmpfs: 64 * MIB },
    timeoutMs: 60_000,
  };
}
