#!/bin/sh
# The demo's fixer. It knows one mend, and reports the task's one finding as fixed.
set -eu

sed 's/try <= limit/try < limit/' retry.go >retry.go.new
mv retry.go.new retry.go

cd "$REVIEWLOOP_FIX_DIR"
member() { grep -o "\"$1\": *\"[^\"]*\"" task.json; }
cat >result.json <<JSON
{$(member key), "summary": "Stop retrying at the limit",
 "findings": [{$(member id), "action": "fixed", "reply": "The loop now ends after limit tries."}]}
JSON
