codex:
  command: "@codex review"
  logins: ["chatgpt-codex-connector[bot]"]
  obeys: users
  reactions: {eyes: working, thumbs_up: clean}
  wording:
    commit:
      - '^reviewed commit: `?([0-9a-f]{7,40})\b'
      - '<!-- codex-review-state:v1 .*"code_review": ?\{[^}]*"commit_sha": ?"([0-9a-f]{7,40})"'
    ignored-sections: '^\W*about codex in github'
    quota:
      - all: '(reached|hit) your codex usage limit|usage limits? (have|has) been reached'
        none: ['💡 codex review', 'didn''t find any major issues', '^\[p\d badge\]']
    declined: ['^.{0,40}\bto use codex here', '^codex (couldn''t|could not) complete this request']
    broken:
      - '^\W*codex review: something went wrong'
      - '<!-- codex-review-state:v1 .*"status": ?"(failed|error|errored|cancell?ed|timed_out)"'
    working:
      - '<!-- codex-review-state:v1 .*"status": ?"(running|queued|pending|in_progress)"'
    findings:
      - '^codex review: here are some suggestions'
      - '<!-- codex-review-state:v1 .*"has_unresolved_findings": ?true'
      - all: '<!-- codex-review-state:v1 .*"has_any_findings": ?true'
        none: '<!-- codex-review-state:v1 .*"has_unresolved_findings": ?false'
      - all: '^\W*💡 codex review$'
        none: ['didn''t find any major issues', '^\[p\d badge\]']
    doubt:
      # Its findings were resolved, which is no review of the result.
      - all: '<!-- codex-review-state:v1 .*"has_any_findings": ?true'
        none: '<!-- codex-review-state:v1 .*"has_unresolved_findings": ?true'
      # A state that is neither "completed" nor any of those above.
      - '<!-- codex-review-state:v1 .*"status": ?"([^c]|c[^o])'
    template: '^\W*codex review: didn''t find'
    clean:
      - '^\W*codex review: didn''t find any major issues(\.|!|$)'
      - all:
          - '<!-- codex-review-state:v1 .*"code_review": ?\{[^}]*"status": ?"completed"'
          - '<!-- codex-review-state:v1 .*"code_review": ?\{[^}]*"has_any_findings": ?false'
    summary: '^\W*💡 codex review$'
    aside:
      - '<!-- codex-pull-request-review-summary'
      # The report of a task that it was given.
      - all: '^view task →$'
        none: '^(review )?(findings?|issues?)( found)?:?$'
    item: '^\[p\d badge\]'
    blocker: '^\[p[012] badge\]'
    nit: '^\[p3 badge\]'
    critical: '^\[p0 badge\]'
    high: '^\[p1 badge\]'
    medium: '^\[p2 badge\]'
    low: '^\[p3 badge\]'
