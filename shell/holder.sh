# shellcheck shell=sh
# Where `read -t` is used, `start` has found that this shell has it.
# shellcheck disable=SC3045

# The holder is PID 1 of a sandbox. It delivers files, reads kernel files, reaps orphans, keeps the program's deadline,
# kills what the program leaves behind, and sends its files back. It has the program's uid, so it can kill the program,
# and another gid, so the program cannot open its streams. The kernel lets nothing in the sandbox kill or stop PID 1.
#
# The server sends one request a line: a call of a function below, or one of the letters in `answer`. An answer is some
# lines and then "=NAME". The server puts this file, after show.sh, in $holder_source, and calls `start`.
# It runs under BusyBox, dash and bash.

# Times are in hundredths of a second, as /proc/uptime counts them.
SUSPEND_GAP=6000
MAX_PATH_LENGTH=1024
BATCH_SIZE=200
QUICK_READS=20
PIPE_BYTES=65536
# A request is one line, so it writes each newline of a path as this variable.
_newline='
'

# ---- Requests ----

start() {
  # The kernel drops a signal for PID 1 only if that has no handler for it, and bash sets one for each of these.
  trap '' HUP INT QUIT ILL TRAP ABRT BUS FPE USR1 SEGV USR2 PIPE ALRM TERM XCPU XFSZ VTALRM PROF SYS
  # These outlast `restart`.
  export holder_source shell sleep timed_read evidence_paths counter_paths request
  export program timeout started last_look forgave_suspend timer ending earlier leftovers
  export LC_ALL=C
  request='' program='' forgave_suspend='' timer='' ending='' timed_read=''
  # Outside a PID namespace of its own, `kill -9 -1` would end every process of this user on the host.
  [ $$ = 1 ] || fail "It is not PID 1, so the sandbox may share its processes with the host."
  [ -r /proc/uptime ] || fail "It cannot read /proc/uptime, so it could not keep a deadline."

  # A read with a timeout is the best timer, as the program can kill any other process. dash has none, but an image
  # with dash nearly always has bash too.
  if read -r -t 0.25 _ </proc/uptime 2>/dev/null; then
    timed_read=yes
  elif [ -z "${BASH_VERSION-}" ] && command -v bash >/dev/null; then
    # shellcheck disable=SC2016
    exec bash --posix --norc -c 'eval "$holder_source"; start'
  else
    sleep=$(command -v sleep) || fail "The image has neither bash nor sleep, so it could not keep a deadline."
  fi
  # Programs are looked up now, before the code could put one of its own on the PATH.
  if wakes_by_trap; then shell=$(command -v sh); fi
  # `restart` can come while stdin and stderr are redirected, and takes them back from these.
  exec 3<&0 4>&2
  echo '=ready'
  serve
}

fail() {
  echo "$1" >&2
  exit 1
}

# The end of stdin means that the server has gone. The sandbox then ends with this shell.
serve() {
  while IFS= read -r request; do
    case $request in
      '' | ?) answer ;;
      *)
        call=$request request=
        eval "$call"
        ;;
    esac
  done
  exit 0
}

# These requests may come during a watch. Each is one letter, because a signal can cut a read short and lose the start
# of a line. An empty line only makes the holder look at the program.
answer() {
  # shellcheck disable=SC2086
  case $request in
    e) show $evidence_paths && echo '=e' ;;
    c) show $counter_paths && echo '=c' ;;
    s) [ -z "$program" ] || end_watch stopped ;;
    # For a REPL: interrupt its step as Ctrl-C would, and count its time again from now.
    i) [ -z "$program" ] || kill -INT "-$program" 2>/dev/null || kill -INT "$program" 2>/dev/null ;;
    r) started=$last_look forgave_suspend='' ;;
    q) exit 0 ;;
  esac
  request=
}

set_paths() {
  evidence_paths=$1 counter_paths=$2
}

show_files() {
  show "$@"
  echo '=shown'
}

find_program() {
  command -v "$1"
  echo '=found'
}

# ---- Delivering files ----
# A failure ends the shell, or the rest of a file would be read as requests.

make_folders() {
  mkdir -p "$@" || exit 1
  echo '=made'
}

# PATH KIND FORMAT: a small file comes as a format of the builtin printf, which is quicker than starting `head`.
print_file() {
  # shellcheck disable=SC2059
  printf "$3" >"$1" || exit 1
  finish_file "$1" "$2"
}

# PATH KIND BYTES: the server sends the bytes after "=send", and nothing more until "=got", as `head` may read ahead.
receive_file() {
  echo '=send'
  head -c "$3" >"$1" || exit 1
  finish_file "$1" "$2"
}

finish_file() {
  if [ "$2" = executable ]; then chmod +x "$1" || exit 1; fi
  echo '=got'
}

# ---- An interpreter that starts ahead of its code ----

make_pipe() {
  mkfifo "$1" || exit 1
  echo '=made'
}

# Opening the pipe waits until the interpreter has opened it too. Its name is then free for the real file.
hold_pipe() {
  exec 5>"$1"
  rm "$1" || exit 1
  echo '=held'
}

# The interpreter runs nothing before the pipe is closed. At a syntax error it exits without reading the rest.
send_down_pipe() {
  head -c "$PIPE_BYTES" "$1" >&5 2>/dev/null
  exec 5>&-
}

# ---- Watching the program ----

# PID TIMEOUT [PIPED_FILE]: stays with the program until it ends, the server stops it, or its time is up. It needs no word
# from the server for that, so the deadline holds while the server is stopped or cut off.
watch_program() {
  read_clock
  program=$1 timeout=$2 piped=${3-} started=$now last_look=$now leftovers=0
  set -- /proc/[0-9]*
  earlier=" $* "
  [ -z "$piped" ] || send_down_pipe "$piped"
  echo '=watching'
  keep_watching
}

keep_watching() {
  if wakes_by_trap; then
    trap restart CHLD
    trapped=yes
  else
    trap 'quick_reads=$QUICK_READS' CHLD
    quick_reads=$QUICK_READS
  fi
  while :; do
    # BusyBox and dash reap orphans only in builtins such as this.
    jobs >/dev/null
    next_request
    look
    answer
  done
}

# BusyBox and dash must leave a read when SIGCHLD comes. Otherwise zombies use up the PID limit, and under BusyBox, where
# each signal starts the timeout again, a program could keep the read from ever ending. bash blocks it while it reads.
wakes_by_trap() {
  [ -z "${BASH_VERSION-}" ] || [ -z "$timed_read" ]
}

# Replaces this shell with a new one, which takes no fork. It is the action of the trap, because in BusyBox 1.38 every
# `read` spins for ever once a trapped signal has come. The new shell looks at the program before it sets the trap
# again, so no flood of signals can keep it from the deadline.
restart() {
  # shellcheck disable=SC2016
  exec "$shell" -c 'eval "$holder_source"; resume' <&3 2>&4
}

resume() {
  # A shell reaps only after it has had this signal, and the last one went to the old shell.
  kill -CHLD $$
  [ -z "$ending" ] || sweep
  look
  answer
  keep_watching
}

# Waits for a request, or for the time to look at the program again.
next_request() {
  if [ -z "$timed_read" ]; then
    keep_timer
    read -r request || exit 0
  elif [ -n "${BASH_VERSION-}" ]; then
    # bash reaps only between reads, so they are short at the start, and for as long as orphans keep exiting.
    if [ $((quick_reads -= 1)) -ge 0 ]; then seconds=0.005; else seconds=0.25; fi
    read -r -t "$seconds" request || [ $? -gt 128 ] || exit 0
  elif ! read -r -t 0.25 request && read -r -t 0; then
    # BusyBox gives one status for a timeout and for the end of stdin. Only at the end does a ready read fail.
    read -r request || exit 0
  fi
}

# Without a timed read, the end of a `sleep` wakes the holder. So does the program killing or stopping that `sleep`,
# which is then started again. If it cannot be, the program must not go on without a deadline.
keep_timer() {
  if [ -n "$timer" ] && kill -CONT "$timer" 2>/dev/null; then return; fi
  seconds=$(((started + timeout - last_look + 99) / 100))
  # `command eval` keeps a refused fork from ending the shell.
  command eval "\"\$sleep\" $seconds >/dev/null 2>&1 3<&- 4>&- &" || end_watch stopped
  timer=$!
}

read_clock() {
  read -r uptime _ </proc/uptime
  # The "1" keeps hundredths such as 08 from being read as octal.
  now=$((${uptime%.*} * 100 + 1${uptime#*.} - 100))
}

look() {
  read_clock
  # This clock runs on while a laptop sleeps, and the program does not. A long gap is forgiven only once, so that a
  # program gains little by starving the holder.
  if [ -z "$timed_read$forgave_suspend" ]; then gap=$((now - started - timeout)); else gap=$((now - last_look)); fi
  if [ -z "$forgave_suspend" ] && [ "$gap" -gt "$SUSPEND_GAP" ]; then
    forgave_suspend=yes started=$((started + gap))
  fi
  last_look=$now
  [ -d "/proc/$program" ] || end_watch ended
  [ $((now - started)) -lt "$timeout" ] || end_watch expired
}

# ended, stopped or expired: kills every other process, and says why. It does not return.
end_watch() {
  ending=$1
  # A program that must be stopped is killed first, as it could starve the steps below.
  [ "$ending" = ended ] || kill -9 -1 2>/dev/null
  # Only a new shell is surely free of the trap, which would cut the sweep short, and of what a trapped signal does to
  # BusyBox 1.38. bash keeps its own trap, because it crashes if a child exits just as that is taken away.
  [ -z "${trapped-}" ] || restart
  sweep
}

# The living processes that the program started. A zombie has no memory.
count_leftovers() {
  for process in /proc/[0-9]*; do
    case "$earlier/proc/$timer " in *" $process "*) continue ;; esac
    # The relay of an allow-list marks its processes so, and under BusyBox it starts some for each connection.
    if { read -r score <"$process/oom_score_adj"; } 2>/dev/null && [ "$score" = 499 ]; then continue; fi
    if { read -r pages _ <"$process/statm"; } 2>/dev/null && [ "$pages" != 0 ]; then leftovers=$((leftovers + 1)); fi
  done
}

sweep() {
  [ "$ending" != ended ] || count_leftovers
  kill -9 -1 2>/dev/null
  # AppArmor can forbid signals. The kernel still kills everything when PID 1 exits.
  if ! kill -0 "$program" 2>/dev/null && [ -d "/proc/$program" ]; then fate=survived; else fate=gone; fi
  echo "$ending $((last_look - started)) $leftovers $fate"
  echo '=swept'
  [ "$ending $fate" != 'expired survived' ] || exit 1
  program=
  answer
  serve
}

# ---- Collecting files ----
# The answer is bytes, and not lines. Each record is the boundary, a letter, a path and a NUL. collect.ts has the letters.

# BOUNDARY MAX_BYTES SKIP_PACKAGES FOLDER [SCRATCH_FOLDER]...: sends the files below FOLDER, at most MAX_BYTES of each.
# SKIP_PACKAGES is true or false, and leaves out the folders that pip and npm install to.
collect() {
  boundary=$1 max_bytes=$2 skip_packages=$3 top=$4 queued=0 batch=''
  shift 3
  unset holder_source
  kill_all
  [ -L "$1" ] || walk "$1"
  send_batch
  # An empty file takes no space, so only the cap on the number of files can refuse it.
  for folder; do
    if [ -w "$folder" ] && [ -x "$folder" ] && ! true >"$folder/$boundary"; then record C "$folder"; fi
  done
  record E ''
} 2>/dev/null

# Nothing may change a file while it is read, and the tools that read it need room under the PID limit.
kill_all() {
  tries=0
  while [ $((tries += 1)) -lt 100000 ] && kill -9 -1 2>/dev/null; do jobs >/dev/null; done
}

record() {
  printf '%s%s%s\0' "$boundary" "$1" "$2"
}

# No link is followed.
walk() {
  case $skip_packages$1 in "true$top/.local" | true*/node_modules) return ;; esac
  { [ -r "$1" ] && [ -x "$1" ]; } || chmod u+rx "$1" || record U "$1"
  for path in "$1"/* "$1"/.[!.]* "$1"/..?*; do
    if [ -L "$path" ]; then
      record L "$path"
    elif [ ! -e "$path" ]; then
      continue
    elif [ ${#path} -gt "$MAX_PATH_LENGTH" ]; then
      record U "$path"
    elif [ -d "$path" ]; then
      walk "$path"
    elif [ -f "$path" ]; then
      if [ -r "$path" ] || chmod u+r "$path"; then queue_file "$path"; else record U "$path"; fi
    else
      record L "$path"
    fi
  done
}

# A shell has no lists but its arguments, so the paths go in numbered variables, and $batch names those.
queue_file() {
  queued=$((queued + 1))
  eval "queued_$queued=\$1"
  batch="$batch \"\$queued_$queued\""
  [ "$queued" -lt "$BATCH_SIZE" ] || send_batch
}

send_batch() {
  eval "send_files $batch"
  queued=0 batch=''
}

send_files() {
  if [ $# -gt 1 ] && send_together "$@"; then return; fi
  for each; do
    record N "$each"
    record '=' ''
    if head -c "$max_bytes" "$each"; then record K ''; else
      record X ''
      record U "$each"
    fi
  done
}

# One `head` for each of thousands of files would take seconds. To part them, this `head` prints its own environment
# before each, which is one empty variable whose name is the boundary. Those are the bytes of the record "=".
send_together() {
  parted=''
  index=0
  for each; do
    record N "$each"
    index=$((index + 1))
    parted="$parted /proc/self/environ \"\${$index}\""
  done
  if eval "env -i \"\$boundary=\" head -q -c \"\$max_bytes\" $parted"; then record K ''; else
    record X ''
    return 1
  fi
}
