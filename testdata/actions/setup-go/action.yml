name: Stand-in for actions/setup-go
description: Only says that it has run
inputs:
  go-version: {description: Unused}
  check-latest: {description: Unused}
  cache: {description: Unused}
runs:
  using: composite
  steps:
    - shell: bash
      run: echo "set up Go"
