#!/bin/sh
# A scripted stand-in for codex. No model is asked: it looks for one text in one file.
set -eu
here=${0%/*}
{ IFS= read -r file && IFS= read -r flaw; } <"$here/codex.flaw"
echo review >>"$here/codex.calls"

answer=/dev/stdout
while [ $# -gt 1 ]; do
  if [ "$1" = -o ]; then answer=$2; fi
  shift
done
case $1 in
*"Prior finding IDs: "*) again=yes ;;
*) again=no ;;
esac
line=$(grep -n -F -e "$flaw" -- "$file" 2>/dev/null | head -n 1)
line=${line%%:*}
cell=$(printf %s "$flaw" | sed 's/|/\&#124;/g')

table() {
  echo '| ID | Severity | Title | Evidence | Target files | Required fix | Acceptance check |'
  echo '|---|---|---|---|---|---|---|'
}

if [ -n "$line" ]; then
  verdict=BLOCKED status="unresolved | $file:$line is unchanged"
else
  verdict=PASS status="resolved | it is gone from $file"
fi
{
  if [ $again = yes ]; then
    printf '## Prior Findings Reassessment\n| ID | Status | Evidence |\n|---|---|---|\n| F1 | %s |\n## New Findings\n' "$status"
    table
    printf '## Regression Surface\nThe scripted reviewer reads only %s.\n' "$file"
  else
    table
    if [ -n "$line" ]; then
      printf '| F1 | blocking | %s holds "%s" | %s:%s | %s | Replace it | The text is gone |\n' "$file" "$cell" "$file" "$line" "$file"
    fi
  fi
  printf '## Verdict\n%s\n' $verdict
} >"$answer"
