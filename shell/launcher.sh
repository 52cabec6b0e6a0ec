# shellcheck shell=sh

# The launcher waits in a sandbox while its limits are verified, and then becomes the program. So the process that was
# verified is the one that runs. Its arguments are the working folder, and the names of the programs to look for.
# Its variables start with "_", so that they do not replace those of the image, which the program inherits.

# Makes the next $1 bytes of the connection the program's whole input. The server cannot mark their end by closing its
# half of the connection, because a Windows named pipe then drops the output too. They go through a pipe, which takes
# none of the program's scratch space. It has no name, since opening /dev/stdin would block on a named one.
_take_input() {
  if [ "$1" = 0 ]; then
    exec </dev/null
    return
  fi
  # A here-document is the one way for a shell to make a pipe and keep it. Its writing end is opened through /proc.
  exec 3<&0 4<<END
filler
END
  read -r _filler <&4
  # shellcheck disable=SC2094
  exec 5>/proc/self/fd/4 </proc/self/fd/4 4<&-
  if [ -p /proc/self/fd/5 ]; then
    # The subshell leaves `head` to the holder, so that the program has no child that it does not know of.
    (head -c "$1" <&3 >&5 2>/dev/null &)
  else
    # bash before 5.1 makes a deleted file instead, which must be whole before the program reads it.
    head -c "$1" <&3 >&5
  fi || exit
  exec 3<&- 5>&-
}

# When memory runs out, the kernel should pick the program and not the holder.
{ echo 1000 >/proc/self/oom_score_adj; } 2>/dev/null
cd "$1" || exit
shift
for _name; do command -v "$_name"; done
echo "=$$"

# The command that starts the program comes on one line, so it writes each newline of an argument as this variable.
_newline='
'
IFS= read -r _command || exit
eval "$_command"
