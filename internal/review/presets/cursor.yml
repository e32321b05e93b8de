cursor:
  command: "bugbot run"
  aliases: ["cursor review", "@cursor review"]
  logins: ["cursor[bot]"]
  obeys: users
  checks: [Cursor Bugbot]
  wording:
    commit: '\bbugbot\b.* for commit `?([0-9a-f]{7,40})\b'
    stale: '<!-- bugbot_review_stale'
    quota:
      - '^\W*bugbot couldn''t run.*\b(limit|usage)'
      - '^\W*bugbot needs on-demand usage'
      - '^\W*you have run out of free bugbot'
    declined:
      - '<!-- bugbot_(too_large_to_review|free_tier_disabled)'
      - '^\W*(skipping bugbot|bugbot is (disabled|paused))'
    broken: '^\W*bugbot couldn''t run'
    findings: '\bbugbot\b.*\bfound ([1-9]\d*) (new |potential )*(issue|bug)'
    unfit: &earlier '\bunresolved issues? \(including [1-9]\d* from previous'
    only-new: [*earlier, '\bbugbot\b.*\bfound \d+ new ']
    template: '\bbugbot (has )?reviewed your changes'
    clean:
      # Cursor's agents share the login, so only the marker makes it Bugbot's word.
      - all: ['^\W*(cursor )?bugbot (has )?reviewed your changes and found no (new )?(issues|bugs)[.!]?$', '<!-- bugbot_review -->']
      - all: ['^\W*bugbot reviewed your changes and found no (new )?bugs!$', '\bbugbot run\W* to trigger another review|^was this report helpful']
    aside:
      - '<!-- (cursor_summary|bugbot_autofix|cursor_agent|cursor_automation)'
      - '^(written|reviewed) by cursor bugbot for commit .*\bupdate automatically'
      - '^(\[)?open in (cursor|web)\b'
      - '^\W*(bugbot (free )?trial|cursor agent can help|this (is the final pr bugbot will review|pr is being reviewed by cursor bugbot))'
      - '^comment .{0,40}\bbugbot run\W* to trigger another review'
    blocker:
      - '^(critical|high|medium) severity\b'
      - '<!-- \W*(critical|high|medium) severity'
      - all: '<!-- bugbot_bug_id'
        none: &low ['^low severity\b', '<!-- \W*low severity']
    nit: *low
    critical: ['^critical severity\b', '<!-- \W*critical severity']
    high: ['^high severity\b', '<!-- \W*high severity']
    medium: ['^medium severity\b', '<!-- \W*medium severity']
    low: *low
