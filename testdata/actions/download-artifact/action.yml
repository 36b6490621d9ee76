name: Stand-in for actions/download-artifact
description: Copies artifacts from STAND_IN_STORE, each into a folder of its name
inputs:
  pattern: {description: Which of them, default: "*"}
runs:
  using: composite
  steps:
    - shell: bash
      env: {PATTERN: "${{ inputs.pattern }}"}
      run: cp -R "$STAND_IN_STORE"/artifacts/$PATTERN .
