name: Test
on:
  pull_request:
  push:
    branches: [main]
  # New vulnerabilities are found in old code too.
  schedule:
    - cron: "17 4 * * 1"
  workflow_call:
permissions:
  contents: read
jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-go@v5
        with:
          go-version-file: go.mod
      # The tests run against llama-server, Ollama, Gitea, act and actionlint from conda-forge.
      - uses: mamba-org/setup-micromamba@v2
      - uses: actions/cache@v4
        with:
          path: .tools
          key: tools-${{ hashFiles('Makefile') }}
      - run: .ci/run
  vulnerabilities:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-go@v5
        with:
          go-version: "1.26"
          check-latest: true
      - run: make vulnerabilities
