import { parseAsString } from "nuqs";
import { parseAsSort } from "@/components/table/sort";

export const SANDBOXES_PARAMS = { q: parseAsString.withDefault(""), sort: parseAsSort };
