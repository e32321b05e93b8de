name: Set up reviewloop
description: >-
  Puts the reviewloop binary on PATH, for jobs in which it must run beside your own tools: the command fixer,
  verify-command, headless reviewers and OACP. Outside a release it builds the binary, which needs Go on PATH.

outputs:
  path:
    description: Where the binary is.
    value: ${{ steps.install.outputs.path }}

runs:
  using: composite
  steps:
    - id: install
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/install"
