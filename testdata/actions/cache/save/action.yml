name: Stand-in for actions/cache/save
description: Packs a folder into STAND_IN_STORE, and fails where the real one would warn
inputs:
  path: {description: The folder}
  key: {description: The key}
runs:
  using: composite
  steps:
    - shell: bash
      env: {FOLDER: "${{ inputs.path }}", KEY: "${{ inputs.key }}"}
      run: |
        test "$GITHUB_EVENT_NAME" != issue_comment
        mkdir -p "$STAND_IN_STORE/cache"
        tar -C "$FOLDER" -cf "$STAND_IN_STORE/cache/${KEY//\//_}" .
        echo "saved $KEY"
