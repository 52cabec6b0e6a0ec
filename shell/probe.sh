# shellcheck shell=sh

# Answers one question of the host probe with builtins only, so that it needs no tool and never forks. A path that ends
# in "/" is listed, and any other is printed. The reply starts with "+" if the path exists, and ends with a NUL.
reply() {
  case $1 in
    */)
      if [ -d "$1" ]; then
        printf +
        for entry in "$1"*; do [ -e "$entry" ] && printf '%s\n' "${entry##*/}"; done
      fi
      ;;
    *)
      if [ -r "$1" ]; then
        printf +
        while IFS= read -r line || [ -n "$line" ]; do printf '%s\n' "$line"; done <"$1"
      fi
      ;;
  esac
  printf '\0'
}
