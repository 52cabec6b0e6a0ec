#!/bin/sh
# Runs a program with curl, and downloads the file that it makes.
# Needs LIMITPROOF_URL and LIMITPROOF_TOKEN.
set -eu

api() {
  path=$1 && shift
  curl --silent --show-error --fail-with-body --header "Authorization: Bearer $LIMITPROOF_TOKEN" "$@" \
    "$LIMITPROOF_URL/api/v1$path"
}

execution=$(api /executions --data @- <<'JSON'
{
  "language": "shell",
  "code": "sort names.txt > sorted.txt",
  "files": [{ "path": "names.txt", "content": "pids\ncpu\nmemory\n" }],
  "limits": { "memory": "64m" }
}
JSON
) || { echo "$execution" >&2; exit 1; }

# With jq, this is: jq -r .id
field() { printf '%s' "$execution" | grep -o "\"$1\":\"[^\"]*" | head -n 1 | cut -d '"' -f 4; }

echo "outcome: $(field outcome), limits: $(field assurance)"
api "/executions/$(field id)/artifacts/sorted.txt"
