# On a pull request from a fork, these events get a token that cannot write. This workflow does
# nothing but end, and its end wakes reviewloop.yml with a full token. In that file:
#
#   - add "reviewloop relay" to `workflow_run.workflows`;
#   - add `ignore-checks: reviewloop relay` under `with:`, so that it is not taken for CI.
name: reviewloop relay

on:
  pull_request:
    types: [ready_for_review, reopened, edited, labeled, unlabeled, closed]
  pull_request_review:
    types: [submitted, dismissed]

permissions: {}

jobs:
  relay:
    name: reviewloop relay
    if: >-
      github.event.pull_request.head.repo.full_name != github.repository &&
      (github.event.action != 'edited' || github.event.changes.base) &&
      (github.event.review.state != 'commented' || github.event.review.body ||
        (github.event.review.user.type != 'Bot' &&
          github.event.review.user.login != github.event.pull_request.user.login))
    runs-on: ubuntu-slim
    timeout-minutes: 1
    steps:
      - run: "true"
