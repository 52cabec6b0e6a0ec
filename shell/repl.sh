# shellcheck shell=sh

# The driver of a shell REPL. The server sends this to `sh -s`, and then one call of _lp_step for each step. So nothing
# here uses `read`, which spins for ever in BusyBox 1.38 once a trapped signal has come.
# Its messages go among the steps' output, in frames that lib/runner/repl/frames.ts takes out again.

exec 7<&-
_newline='
'

_lp_send() {
  printf '\036%s.%s\n' "$_lp_mark" "$1"
}

_lp_run() {
  trap '_lp_interrupted=true; return 130' INT
  # `command` keeps a syntax error from ending the shell.
  command eval "$_lp_code"
}

# NUMBER STDIN CODE
_lp_step() {
  _lp_code=$3 _lp_interrupted=false
  _lp_run <"$2" >&8 2>&9 8>&- 9>&-
  # These two options belong to one step, or a later step's failing command would end the REPL.
  { _lp_status=$? && set +ex; } 2>/dev/null
  trap '' INT
  _lp_code="{\"type\":\"done\",\"step\":$1,\"exitCode\":$_lp_status,\"interrupted\":$_lp_interrupted}"
  _lp_send "$_lp_code" >&9
  _lp_send "$_lp_code" >&8
}

# MARK
_lp_start() {
  _lp_mark=$1
  trap '' INT
  _lp_send '{"type":"ready"}'
}
