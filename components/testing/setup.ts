import { afterEach } from "vitest";
import { resetPage } from "./render";

resetPage();
afterEach(resetPage);
