greptile:
  command: "@greptileai review"
  aliases: ["@greptileai", "@greptile review"]
  logins: ["greptile-apps[bot]"]
  checks: [Greptile Review]
  reactions: {eyes: working}
  wording:
    commit:
      - 'last reviewed commit:.*/commit/([0-9a-f]{7,40})\b'
      - 'last reviewed commit: `?([0-9a-f]{7,40})\b'
    ignored-sections: '^\W*(prompt to fix|important files changed|sequence diagram|flowchart)'
    quota:
      - '^\W*(you|your|this|`?[\w-]+`? has)\b.{0,60}\b(reached|used|hit|out of|exceeded)\b.{0,40}\b(credits?|review limit)\b'
    declined:
      - '^\W*your (free )?trial has (ended|expired)'
      - '^\W*(too many files changed for review|no reviewable files)'
      - all: '<!-- greptile-status'
        none: '\b(credits?|in progress|reviewing)\b'
    findings:
      - '^\d+ files? reviewed, ([1-9]\d*) comment'
    finding-sections:
      - '<!-- greptile_outside_diff'
      - '^(comments outside diff|additional comments \([1-9])'
    item: '^\[p\d\]'
    doubt: '^\W*confidence score: [0-4](\.\d)?/5'
    clean:
      - all: '^\W*confidence score: 5/5$'
        none: '^findings( \(\d+\))?$'
      - '^[1-9]\d* files? reviewed, no comments$'
    aside: ['<!-- greptile_summary', '^greptile (summary|overview)$']
    blocker: ['^\[p[01]\]', '^(logic|syntax):']
    nit: ['^\[p[23]\]', '^style:']
  check-wording:
    findings: '\b([1-9]\d*) comments? added'
