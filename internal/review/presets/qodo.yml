# The hosted Qodo, and the layout of PR-Agent from which it grew.
qodo:
  command: "/agentic_review"
  aliases: ["/review"]
  logins: ["qodo-code-review[bot]", "qodo-merge-pro[bot]", "qodo-free-for-open-source-projects[bot]"]
  reactions: {eyes: working}
  wording:
    commit:
      - '<!-- https?://\S+/commit/([0-9a-f]{7,40})\b'
      - 'updated until commit .*/commit/([0-9a-f]{7,40})\b'
    ignored-sections: '^\W*(agent prompt|previous review(s| results)|tip of the day|context sources|tool usage guide|need help|compliance status legend|previous (suggestions|compliance checks))'
    quota: '^\W*(qodo|you|your)\b.{0,60}\b(reached|exceeded)\b.{0,40}\b(limit|quota)\b'
    declined: ['^\W*qodo reviews are paused', '<!-- qodo:billing-blocked']
    broken: '^\W*(failed to (generate|review)|sorry, something went wrong)'
    working: ['^\W*qodo is busy working', '^preparing (review|suggestions)\W*$']
    findings:
      - '\b(bugs|rule violations|requirement gaps|ux issues|cross-repo conflicts) \([1-9]\d*\)'
      - '`[^`]+ \([1-9]\d*\)`'
    finding-sections:
      - '^\W*(action required|remediation recommended|review recommended)\W*$'
      - '^\W*(security concerns|recommended focus areas for review|key issues to review)$'
      - '^\W*pr code suggestions'
    nit-sections: '^\W*(advisory comments|optional|informational)\W*$'
    item: '^\d+\. '
    settled: ['(✓|✗) (resolved|dismissed)', '^nice, no open findings', '^no code suggestions found', '^\W*previous (review|suggestions|compliance)']
    concern:
      - all: '^\W*security concerns: '
        none: '^\W*security concerns: (no|none)\b'
    doubt:
      - '^\W*ticket compliance analysis (❌|🔶)'
      # A finding that someone dismissed was not judged by Qodo.
      - all: '✗ dismissed'
        none: '^\W*great, no issues found'
    template: '^\W*great, no issues found'
    ignored-lines: ['^\W*code review by qodo$', '^(`[^`]+ \(0\)` ?)+$', '^qodo reviewed your code and found no material issues[\w ]{0,30}\.?$']
    clean:
      - '^\W*great, no issues found!?$'
      - '^\W*no major issues detected$'
      # After a round of fixes the old findings stay, struck through.
      - all: ['^\W*code review by qodo$', '✓ resolved']
      - all: ['^nice, no open findings', '^\W*code review by qodo$']
    notice:
      - all: '^\W*(pr summary by qodo|review summary by qodo)'
        none: '^\W*code review by qodo$'
    aside:
      - '^\W*(pr description|pr type|ci feedback|looking for bugs\?)'
      - all: '^\W*pr compliance guide'
        none: '^🔴$'
      - '^(persistent (review|suggestions)|code review by qodo( was)?|pr description) updated'
      - '^no code suggestions found'
    blocker: ['^\W*(action required|remediation recommended)\W*$', '\bimportance: ([5-9]|10)\]']
    nit: ['\bimportance: [1-4]\]', '^\[(advisory comments|optional|informational)\]$']
    high: '^\W*action required\W*$'
    medium: '^\W*(remediation|review) recommended\W*$'
    low: '^\W*(advisory comments|optional|informational)\W*$'
