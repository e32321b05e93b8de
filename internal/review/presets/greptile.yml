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
    trimmings: '^reviews \(\d+\)'
    quota:
      - all: '\b(reached|used|hit|out of|exceeded|exhausted)\b.{0,40}\b(credits?|review limit)\b|\bcredit limit\b'
        none: ['<!-- greptile_(summary|outside_diff)', 'confidence score', '^\[p\d\]']
    declined:
      - '^.{0,40}\byour (\w+ ){0,2}trial has (ended|expired)'
      - '^\W*(too many files changed for review|no reviewable files)'
      - all: '<!-- greptile-status'
        none: '\b(credits?|in progress|reviewing)\b'
    findings:
      - '^\d+ file(?:s|\(s\))? reviewed, ([1-9]\d*) comment'
      - all: '^findings( \([1-9]\d*\))?$'
        none: ['^\[p[23]\]', '^none\.?$']
    finding-sections:
      - '<!-- greptile_outside_diff'
      - '^(comments outside diff|additional comments \([1-9])'
    item: '^\[p\d\]'
    unfit: &low 'confidence score: [0-3](\.\d)?/5'
    low-score:
      - *low
      - all: 'confidence score: 4(\.\d)?/5'
        none: '^\[p[23]\]'
    clean:
      - all: '^(\[[^\]]*\] ?)*confidence score: 5/5( ?\[[^\]]*\])*$'
        none: '\bnot (yet )?(safe|ready) to merge'
      - '^[1-9]\d* file(s|\(s\))? reviewed, no comment(s|\(s\))$'
    # A summary without a score can still list what it found.
    concern:
      - all: '^((critical|key|major|potential) )?(issues?|concerns?|problems?)( found| identified)?:?$'
        none: 'confidence score'
    aside: ['<!-- greptile_summary', '^greptile (summary|overview)$', '^want your agent to iterate']
    blocker: ['^\[p[01]\]', '^(logic|syntax):']
    nit: ['^\[p[23]\]', '^style:']
    critical: '^\[p0\]'
    high: '^\[p1\]'
    medium: '^\[p2\]'
    low: '^\[p3\]'
