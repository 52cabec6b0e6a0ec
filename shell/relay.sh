# shellcheck shell=sh

# Starts the relay of a sandbox that has an allow-list, in the first language that its image has. The relay listens on
# loopback, prints "=frames PID", and passes connections to limitproof's proxy over its standard streams.

port=$1 home=$2 preload_path=$3 in_python=$4 in_node=$5 preload=$6
cd / || exit
printf '%s' "$preload" >"$preload_path" || exit

if command -v python3 >/dev/null; then
  HOME=$home exec python3 -I -S -c "$in_python" "$port"
elif command -v node >/dev/null; then
  # Threads count against the sandbox's PID limit.
  NODE_OPTIONS='' UV_THREADPOOL_SIZE=1 exec node --v8-pool-size=1 --max-semi-space-size=1 -e "$in_node" "$port"
fi
echo "=nothing $$"
