id: msg-20260105090400-reviewloop-9d00
from: reviewloop
to: scripted
type: notification
priority: P2
created_at_utc: "2026-01-05T09:04:00Z"
related_pr: "7"
conversation_id: conv-20260105-reviewloop-332496
parent_message_id: msg-20260105090301-scripted-0002
subject: "Done: PR 7 merged"
body: |
  pr: 7
  repo: acme/shop
  status: landed
  summary: "The pull request is merged."
  round: 2
  head: "cccccccccccccccccccccccccccccccccccccccc"
  validated_head: "cccccccccccccccccccccccccccccccccccccccc"
  merge_commit: "dddddddddddddddddddddddddddddddddddddddd"
  follow_ups:
    - nit_id: NIT-001
      tier: P3
      summary: "The name tmp is unclear."
      owner: reviewloop
      next_action: "Rename it."
      tracking: "https://github.com/acme/shop/issues/8"
auth: "eyJzaWduYXR1cmVzIjpbeyJwcm90ZWN0ZWQiOiJleUpoYkdjaU9pSkZaRVJUUVNJc0ltTnlhWFFpT2xzaWIyRmpjQ0pkTENKcmFXUWlPaUpDYUVGdGFGSklVbTU1YzBWcVgyOXplbkk1ZEZjeFoyZDRla1pFY0ZKQ1VEQmpNa1JRVldGS1JXeE5JaXdpYjJGamNDSTZleUpoWjJWdWRDSTZJblZ5YmpwdllXTndPbUZuWlc1ME9qQXdNREF3TURBd0xUQXdNREF0TkRBd01DMDRNREF3TFRBd01EQXdNREF3TURBd01UcHlaWFpwWlhkc2IyOXdJaXdpWkc5dFlXbHVJam9pZFhKdU9tOWhZM0E2YldWemMyRm5aVHAyTVNJc0ltbHVjM1JoYm1ObElqb2lkWEp1T25WMWFXUTZNREF3TURBd01EQXRNREF3TUMwME1EQXdMVGd3TURBdE1EQXdNREF3TURBd01EQXlJaXdpYzJOb1pXMWxJam9pY21GM0xYQnlaV1pwZUMxMk1TSjlMQ0owZVhBaU9pSnZZV053TFcxbGMzTmhaMlVyZVdGdGJDSjkiLCJzaWduYXR1cmUiOiJlVlVtcllkbUxEZjROejV3Vms5bGtBUmZOQjJaQmxITEFSRWJjbTZmamFFWThTLU1iMTlJZ0syc2ZvM1lPa1pIbXdDZWdVS0E4NjZMYkdOZ2RseEZDZyJ9XX0"
