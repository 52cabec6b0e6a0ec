import { closeRun } from "./lab-run";

const [folder] = process.argv.slice(2);
if (folder?.startsWith("/tmp/limitproof-lab-")) await closeRun(folder);
