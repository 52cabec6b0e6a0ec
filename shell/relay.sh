# shellcheck shell=sh

# Starts the relay of a sandbox that has an allow-list, in the first language that its image has. The relay listens on
# loopback, prints "=frames" or "=pipes", and passes connections to limitproof's proxy.

port=$1 home=$2 preload_path=$3 in_python=$4 in_node=$5 preload=$6
cd / || exit
# The interrupt of a REPL's step goes to every process.
trap '' INT
# When memory runs out, the kernel should pick the program, then the relay, and the holder last. By this number the
# holder also tells the relay's processes from those that a program has left behind.
{ echo 499 >/proc/self/oom_score_adj; } 2>/dev/null
printf '%s' "$preload" >"$preload_path" || exit

if command -v python3 >/dev/null; then
  HOME=$home exec python3 -I -S -c "$in_python" "$port"
elif command -v node >/dev/null; then
  # Threads count against the sandbox's PID limit.
  NODE_OPTIONS='' UV_THREADPOOL_SIZE=1 exec node --v8-pool-size=1 --max-semi-space-size=1 -e "$in_node" "$port"
fi
if ! nc --help 2>&1 | grep -q 'BusyBox'; then
  echo '=nothing'
  exit
fi

# A shell cannot put bytes in frames. So each connection is led to two pipes, and the process between them prints its
# PID. limitproof then starts a process that takes those pipes over, as lib/egress/piped-carrier.ts shows.
# BusyBox's cat would lock its pipe while it waits for the socket, and nothing else could then open that.
# shellcheck disable=SC2016
connection='dd bs=65536 | sh -c "echo \$\$ >&3; exec sleep 600" | { dd bs=65536; kill -9 0; }'
nc -ll -p "$port" -e setsid sh -c "exec 2>/dev/null; $connection" 3>&1 &
listener=$!
until grep -qs ":$(printf %04X "$port") 0*:0000 0A" /proc/net/tcp /proc/net/tcp6; do
  kill -0 "$listener" 2>/dev/null || exit
  sleep 0.01
done
echo '=pipes'
# An empty line asks whether the relay still listens. `jobs` reaps a listener that has ended.
while read -r _ && jobs >/dev/null && kill -0 "$listener"; do echo; done
kill "$listener"
