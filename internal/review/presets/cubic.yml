cubic:
  command: "@cubic-dev-ai review this PR"
  aliases: ["@cubic-dev-ai review", "@cubic-dev-ai incremental review", "@cubic review"]
  logins: ["cubic-dev-ai[bot]"]
  checks: [cubic · AI code reviewer]
  reactions: {eyes: working}
  wording:
    commit: '<!-- cubic:review-post:[^: ]+:([0-9a-f]{40}):'
    only-new: ['\(changes from recent commits\)', '\b\d+ (new|existing) issues?\b']
    ignored-sections: '^\W*(prompt for ai agents|architecture diagram|since this is your first cubic review)'
    quota: '^\W*(you''ve reached your .{0,30}\blimit|(ai|monthly) review (line )?limit reached)'
    broken: '^cubic command failed'
    working: '^(@\S+ )?i(''ve| have) started the ai code review'
    findings:
      - '^(?:cubic found )?([1-9]\d*) (?:new )?issues?(?: found| across)'
      - &remains '^[1-9]\d* existing issues? remains?'
    unfit: *remains
    doubt: ['\bsome files may not have been reviewed', '^confidence score: [0-3]/5']
    clean: '^(cubic reviewed [1-9]\d* files? and found no issues\..*|no issues found|0 issues found|all reported issues were addressed)( across [1-9]\d* files?)?( \(changes from recent commits\))?\.?$'
    resolved: '^\W*addressed in `?[0-9a-f]{7}'
    aside: ['^summary by cubic$', '^thanks for the feedback\W.*\blearning', '^you''re iterating quickly']
    blocker: '^p[012]:'
    nit: '^p3:'
    critical: '^p0:'
    high: '^p1:'
    medium: '^p2:'
    low: '^p3:'
  # After a push, a clean review may show only in the check.
  check-wording:
    quota: '^ai review line limit reached'
    findings: '\b(?:found ([1-9]\d*) issues?|([1-9]\d*) issues? found)'
    clean: '^ai review completed with [1-9]\d* reviews?\. 0 issues found across [1-9]'
    only-new: '\(changes from recent commits\)'
