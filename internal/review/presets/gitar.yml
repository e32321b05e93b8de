# One comment, edited in place, holds the review and what Gitar makes of CI.
gitar:
  command: "gitar review"
  logins: ["gitar-bot[bot]"]
  checks: [Gitar]
  wording:
    ignored-sections: '^\W*(options$|prompt for agents|\d+ (resolved|closed)`$|rules\b)'
    working: '^\W*(\[\] ?)?(reviewing your (code|changes)|on it\W*$|gitar is working)'
    paused: '\bautomatic (processing|reviews?) (is |are )?paused'
    findings: &against '^code review `\W*(changes requested|blocked)`'
    unfit: *against
    item: '^(🚨|⚠|💡) [\w ]{1,24}: '
    settled: '^\W*\d+ (resolved|closed)`$'
    ignored-lines: '^code review `'
    doubt:
      - '^code review `[^`]*` `0 resolved / [1-9]'
      - all: ['^\W*ci failed', '^code review `']
      - all: '^code review `\W*approved with suggestions`'
        none: '^💡 '
    # The badge is a code span, whose text only a rule's later patterns see.
    clean:
      - all: ['^code review `', '^code review `\W*(approved|no issues found)`']
    aside: ['^\W*ci failed', '^\W*(\[\] ?)?analyzing ci', '^was this helpful\? react with']
    blocker: '^(🚨|⚠) [\w ]{1,24}: '
    nit: '^💡 [\w ]{1,24}: '
    critical: '^🚨 '
    high: '^⚠ '
    low: '^💡 '
