# shellcheck shell=sh

# Prints files with builtins only, so that it works at the PID limit and in any image. Each file is a line "@PATH"
# ("!PATH" if it is absent), then its lines behind "|", then "?" if it could not be read. A lone "." ends the answer.
show() {
  for file; do
    if [ -e "$file" ]; then
      printf '@%s\n' "$file"
      while IFS= read -r line || [ -n "$line" ]; do
        printf '|%s\n' "$line"
        line=
      done <"$file" || echo '?'
    else
      printf '!%s\n' "$file"
    fi
  done 2>/dev/null
  echo .
}
