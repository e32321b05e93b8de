ellipsis:
  command: "@ellipsis-dev review this"
  aliases: ["@ellipsis-dev review"]
  logins: ["ellipsis-dev[bot]"]
  checks: [Ellipsis]
  writes-in-alerts: true
  wording:
    commit: '\b(?:reviewed(?: everything up to)?|incremental review on) `?([0-9a-f]{7,40})`? in\b'
    only-new: '\b(reviewed|incremental review on) `?[0-9a-f]{7,40}`? in\b'
    files-read: '^(?:reviewed|looked at) `\d+` lines of code in `(\d+)` files'
    files-skipped: '^skipped `(\d+)` files'
    # Drafts that it chose not to post.
    ignored-sections: '^\d+\. '
    declined: '^\W*(skipped pr review|this pr is too (big|large) for ellipsis)'
    findings: &against '^\W*changes requested\b'
    unfit: *against
    clean:
      - all:
          - '^\W*looks good to me\W*($|(reviewed|incremental review) )'
          - '\b(reviewed|incremental review on) .*[0-9a-f]{7}'
