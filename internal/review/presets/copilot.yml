copilot:
  request-login: "copilot-pull-request-reviewer[bot]"
  # REST shows the second login on inline comments.
  logins: ["copilot-pull-request-reviewer[bot]", "Copilot[bot]"]
  checks: [copilot-pull-request-reviewer, Copilot code review, Running Copilot Code Review]
  inline-is-finding: true
  wording:
    ignored-sections: '^\W*(resolved since last review|show a summary per file|file summaries|what changed in this pr)'
    trimmings: '^files not reviewed \('
    quota: '^\W*copilot\b.{0,40}unable to review.*\b(quota|limit|budget)'
    declined: '^\W*copilot\b.{0,20}(wasn''t|was not|isn''t) able to review'
    broken:
      - '^\W*copilot\b.{0,20}(encountered an error|unable to review)'
      - all: '\b(encountered an error|unable to review this pull request)'
        none: ['<!-- ccr-overview', '^pull request overview$', '^copilot reviewed']
    findings:
      - all: &open '^(?:findings: ([1-9]\d*)|([1-9]\d*) open (?:finding|issue)|open \([1-9]\d*\))'
        none: '^\W*approval recommended$'
      # Under an approval, the severity of each item decides.
      - all: *open
        none: '^\[low severity\] .'
      - '^copilot reviewed\b.* generated ([1-9]\d*) (new )?comment'
      - &against '^\W*(changes recommended|not ready to approve)$'
      - all: ['^comments generated: ([1-9]\d*)', '^\W*ready to approve$']
    unfit:
      - all: *against
        none: [*open, '\bgenerated:? [1-9]']
    only-new: '^copilot reviewed\b.* generated \d+ new comment'
    finding-sections:
      - '^\W*(suppressed comments?|comments? suppressed due to low confidence|previously missed) \([1-9]'
      - '^\W*blocking (review )?(findings|issues)\b[^.]*:$'
    item: ['^[\w./-]+:\d+$', '^\[(critical|high|medium|low) severity\] .']
    settled: '^\W*resolved since last review'
    doubt: '^\W*needs a closer look'
    clean:
      - '^((🟢 |✅ )?approval recommended|🟢 ready to approve)$'
      - '^copilot reviewed [1-9]\d* out of \d+ changed files? in this pull request and generated no (new )?comments\.?$'
    summary: '^copilot reviewed [1-9]\d* out of \d+ changed files?'
    aside: ['^pull request overview$', '^@\S+ i''ve opened a new pull request']
    nit: ['^\[nitpick\]', '^\[low severity\]']
    critical: '^\[critical severity\]'
    high: '^\[high severity\]'
    medium: '^\[medium severity\]'
    low: '^\[low severity\]'
