#!/bin/sh
# Writes the result.json of a fixer that gives every finding of its task the same answer.
# Usage: answer.sh fixed|disputed|unclear|deferred [FIX_DIR]
set -eu
cd "${2:-$REVIEWLOOP_FIX_DIR}"

members() { grep -o "\"$1\": *\"[^\"]*\"" task.json; }
findings=$(members id | sed "s/.*/{&, \"action\": \"$1\", \"reply\": \"I looked into it.\"}/" | paste -s -d , -)
printf '{%s, "summary": "Deal with the task", "findings": [%s]}\n' "$(members key)" "$findings" >result.json
