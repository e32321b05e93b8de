# Both the Action and the managed Code Review answer to this command.
claude:
  command: "@claude review"
  logins: ["claude[bot]"]
  obeys: apps
  checks: [Claude Code Review]
  streams: true
  free-prose: true
  wording:
    ignored-lines: ['^\[x\] ', '^claude finished .*task']
    ignored-sections: '^(extended reasoning|why this was flagged)'
    quota:
      - all: ['^\W*code review skipped', '\b(spend|usage|credit|overage)']
      - '^\W*(claude ai usage limit reached|credit balance is too low)'
    declined: '^\W*code review (skipped|declined)'
    broken:
      - '^\W*claude encountered an error'
      - '^\W*code review (failed|timed out)'
    working:
      - '^\W*claude (code )?is working'
      - all: '^\[ \] '
        none: ['^\W*claude finished', '<!-- bhrv:']
      - all: '^\W*(code |pr )?review in progress'
        none: '^\W*claude finished'
    findings:
      - '<!-- bughunter:open-items:v1 .* normal '
      - all: ['\binline (findings?|comments?)', '<!-- bhrv:']
        none: '^(nothing blocking|no new blocking issues)\.'
    item: '^(🔴|🟡|🟣)'
    clean:
      - '^no issues found\. checked for bugs and claude\.md compliance'
      - all: ['^(nothing blocking\.|no new blocking issues\.|code review found no issues\.?$)', '<!-- bhrv:']
    blocker: '^🔴'
    nit: '^(🟡|🟣)'
  check-wording:
    quota:
      - all: ['^code review skipped', '\b(spend|usage|credit|overage)']
    declined: '^code review (skipped|declined)'
    broken: '^code review (failed|timed out|encountered an error)'
    findings: '<!-- bughunter-severity: .*"normal": ?[1-9]'
    clean: '<!-- bughunter-severity: .*"normal": ?0\b'
    item: '^(\| )?(🔴|🟡|🟣)'
    blocker: '^(\| )?🔴'
    nit: '^(\| )?(🟡|🟣)'
