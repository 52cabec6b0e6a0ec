import { shellQuote } from "../../lib/contract";
import { STARTER_IMAGE } from "../../lib/images/starter-image";

/** Eight busy loops that end by themselves. They give way to the guest's other work, which would else take minutes. */
export const BUSY_LOOPS = `for i in 1 2 3 4 5 6 7 8; do nice -n 19 timeout 300 sh -c 'while :; do :; done' & done; wait`;

/** The end of a `docker run`. */
export const SPIN = `${STARTER_IMAGE} sh -c ${shellQuote(BUSY_LOOPS)}`;
export const SLEEP = `${STARTER_IMAGE} sleep 900`;

/** Flags of `docker run` for every limit that works with only memory and pids delegated. */
export const BASIC_LIMITS = `--memory 256m --memory-swap 256m --pids-limit 64 --network none --read-only --tmpfs /tmp:size=16m --cap-drop ALL --security-opt no-new-privileges --user 65534 --log-driver none`;
export const ALL_LIMITS = `${BASIC_LIMITS} --cpus 0.5 --cpuset-cpus 0`;
export const NO_LIMITS = "--network host --pids-limit -1 --security-opt seccomp=unconfined --tmpfs /tmp";
