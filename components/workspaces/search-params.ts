import { createSerializer, parseAsString } from "nuqs";

export const WORKSPACE_PARAMS = { name: parseAsString, caller: parseAsString, folder: parseAsString };

export interface Place {
  name: string;
  caller: string;
  /** Null is the top. */
  folder: string | null;
}

export function workspaceHref(place: Omit<Place, "folder"> & Partial<Place>): string {
  return createSerializer(WORKSPACE_PARAMS)("/workspaces", {
    name: place.name,
    caller: place.caller,
    folder: place.folder,
  });
}
