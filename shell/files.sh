# shellcheck shell=sh

# Moves the working folder of a workspace or a REPL in and out of a sandbox, with its modes, times and links.
# The holder runs this while no program does. In a REPL a second shell runs it, with no more rights than the program,
# which could otherwise lead the holder's writes astray with a link.

# BOUNDARY BYTES ACTION...: gives the next BYTES of the connection to ACTION, and sends its output between two
# boundaries, and then its status. The server sends the bytes after the first boundary.
transfer() {
  boundary=$1 bytes=$2
  shift 2
  printf '%s' "$boundary"
  if [ "$bytes" = 0 ]; then ("$@" </dev/null); else head -c "$bytes" | "$@"; fi
  printf '%s%s\n' "$boundary" "$?"
  # An action that ended early leaves some of a file unread, which must never be taken for requests.
  IFS= read -r received && [ "$received" = "$boundary" ] || exit 1
}

# Each action replaces its subshell, so that it fits a tight PID limit.

tools() {
  for tool in tar find stat xargs; do command -v "$tool" >/dev/null || echo "missing $tool"; done
  exec tar --version 2>/dev/null
}

unpack() {
  cd "$1" && TAR_OPTIONS='' exec tar -xpof -
}

# FOLDER COMMAND...: the paths come on stdin, each ended by a NUL. GNU tar would read escapes in them.
on_paths() {
  cd "$1" && shift && TZ=UTC TAR_OPTIONS=--no-unquote exec xargs -0 "$@"
}

run_in() {
  cd "$1" && shift && exec "$@"
}

save_as() {
  exec cat >"$1"
}

# FOLDER FORMAT: no link is followed. What its owner may not read is listed with its own mode, and then opened up.
list() {
  cd "$1" && TZ=UTC exec find . -mindepth 1 \
    \( -type d ! -perm -500 -o -type f ! -perm -400 \) -exec stat -c "$2" {} \; -exec chmod u+rX {} \; \
    -o -exec stat -c "$2" {} +
}

# A write through a shared mapping changes none of a file's times, so the mapped files are named first.
list_with_mappings() {
  grep -hs ' rw-s ' /proc/[0-9]*/maps
  list "$@"
}
