name: Review in parts
on:
  pull_request:
    # With "edited", a request that is given another target is reviewed against that.
    types: [opened, synchronize, reopened, edited]
permissions:
  contents: read
  pull-requests: write
  statuses: write
jobs:
  shard:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v4
      # The verdict is the merge job's. A shard that wrote no report is incomplete there.
      - uses: orangu/orangu/ci@main
        continue-on-error: true
        with:
          command: ci --shard ${{ matrix.shard }}/4 --time-limit 50m
          model: ibm-granite/granite-3.3-2b-instruct
          artifact: shard-${{ matrix.shard }}
  review:
    needs: shard
    # A required job that is skipped counts as passed.
    if: always()
    runs-on: ubuntu-latest
    steps:
      - uses: actions/download-artifact@v4
        with:
          pattern: shard-*
      - uses: orangu/orangu/ci@main
        with:
          command: merge shard-*/report.json
