# Devin's coding agent shares the login, so only wording that names Devin Review is a verdict.
devin:
  command: "/devin review"
  logins: ["devin-ai-integration[bot]"]
  checks: [Devin Review]
  wording:
    stale: '^\W*(this report is out of date|newer findings are available)'
    working: '^starting devin review'
    findings:
      - '^\W*devin review:? (?:found )?([1-9]\d*) (?:new )?(?:potential issue|flag)'
    only-new: '^\W*devin review:? (found )?\d+ new '
    finding-sections: '^\W*[1-9]\d* issues? in files not directly in the diff'
    template: '^\W*devin review: no issues'
    ignored-lines: '^(devin review analyzed this pr and found no [\w ]{1,40}|view (in devin review to see )?\d+ additional \w+( in devin review)?)\.?$'
    clean: '^\W*devin review: no issues found\.?$'
    resolved: '^✅ resolved\b'
    aside: ['^\W*devin ai engineer$', '^original prompt from']
    blocker: '^(🔴|🟥|🟡|🟨|🚩|🔍) '
    nit: '^📝 info\b'
    high: '^(🔴|🟥) '
    medium: '^(🟡|🟨) '
    low: '^📝 info\b'
