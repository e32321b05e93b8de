# Both the Action and the managed Code Review answer to this command.
claude:
  command: "@claude review"
  logins: ["claude[bot]"]
  obeys: apps
  checks: [Claude Code Review]
  streams: true
  free-prose: true
  wording:
    trimmings: '^still open from earlier reviews'
    ignored-lines: ['^\W*if this code review was useful, please react\b.{0,60}$', '^\[x\] ', '^claude finished .*task', '^\W*(\w+ )?generated (with|by) claude code', '^\W*(view )?branch(: \S+)?$']
    ignored-sections: '^(extended reasoning|why this was flagged)'
    quota:
      - all: ['^\W*code review skipped', '\b(spend|usage|credit|overage)']
      - '^\W*(claude ai usage limit reached|credit balance is too low)'
    declined:
      - '^\W*code review (skipped|declined)'
      - '^no review was started\b'
      - '^this pull request is from a fork\b'
      - '^skipped\W+this (pull request|pr) is\b.{0,20}\b(draft|closed)\b'
    aside: '^this repository is configured for manual code reviews'
    # The account of a task in which it changed the code.
    chat:
      - all: ['^claude finished .*task', '^\[x\] (.*(\band|&) )?(commit|push)\b|\bcreate pr ➔|\b(committed and|have been|i|i''ve|i have) pushed\b|^changes (made|committed)$']
        none: '^\W*(code|pr|pull request) review|^\[x\] (post|provide|write|submit)\b.*\b(review|feedback|findings)'
      # The checklist of any other task: nothing in it is titled a review, reads the diff, lists faults or gives a verdict.
      - all: ['^claude finished .*task', '^\[[x ]\] ']
        none:
          - '^(\[.\] |\W*([\w-]+ ){0,2})(re-)?review(ing|ed)?\b|^\[.\] (post|provide|write|submit|give)\b.*\b(review|feedback|findings)'
          - '^\[.\] .*\b(diff|(the|pr|code) changes|changed files|the (pr|pull request|code))\b'
          - '^\W*(\w+ )?(issues|bugs|findings|concerns|problems|fix|verdict|recommendations?)( found)?\W*(:|$)|\b(lgtm|approved?|to merge)\b'
    broken:
      - '^\W*claude encountered an error'
      - '^\W*code review (failed|timed out)'
    working:
      - '^\W*claude (code )?is working'
      # An open box is its own progress only beside the link to its job, or where it has written nothing yet.
      - all: ['^\[ \] ', '\bview job']
        none: '^\W*claude finished'
      - all: '^\[ \] '
        none: ['^\W*claude finished', '<!-- bhrv:', '^[^\[].{60}']
      - all: '^\W*(code |pr )?review in progress'
        none: '^\W*claude finished'
    findings:
      - '<!-- bughunter:open-items:v1 .* normal '
      - all: ['\binline (findings?|comments?)', '<!-- bhrv:']
        none: '^(nothing blocking|no new blocking issues)\.'
    doubt:
      - all: ['\b(didn''t find any|found no|^no) (bugs|issues)\b.*\b(a human|human (review|look|eyes)|a maintainer)\b']
        none: '^(🔴|🟡|🟣)'
    item: '^(🔴|🟡|🟣)'
    clean:
      - '(^\W*|\. |^findings: )(no ((blocking|code|correctness|critical|major|significant|new|further|other|real|actionable|high-\w+) )?(issues|bugs|problems) ((were )?(found|identified)|to (raise|report|flag))|i (reviewed [^.]{1,40} and )?(found no|did not find any|didn''t find any) (\w+ )?(issues|bugs|problems))( in (this|the) (pr|diff|changes?))?([.!]|$)'
      - '^no (bugs|issues), [\w ,.]{1,60} found\.$|^(verdict|result): (✅ )?pass$|^merge readiness: (✅ )?ready$|^i (didn''t|did not) find any correctness, [\w ,]{1,40} issues\.$|^lgtm [—–-] '
      - all:
          - '(^\W*|[.!] |, and )((this|this pr|the change|the pr) (is|looks) |looks )?(ready|good|safe) to merge[.!]?$'
          - '^claude finished .*task'
          - '\breview'
      - all: ['^(nothing blocking\.|no new blocking issues\.|code review found no issues\.?$)', '<!-- bhrv:']
    blocker: ['^🔴', '^🟡 [\w ]{0,20}\W*(should|must) fix\W*$']
    nit: '^(🟡|🟣)'
    high: '^🔴'
    low: '^(🟡|🟣)'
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
    high: '^(\| )?🔴'
    low: '^(\| )?(🟡|🟣)'
