name: Review
on: [pull_request, merge_group]
permissions:
  contents: read
  pull-requests: write
  statuses: write
concurrency:
  group: orangu-${{ github.ref }}
  cancel-in-progress: true
jobs:
  review:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: orangu/orangu/ci@main
        with:
          model: ibm-granite/granite-3.3-2b-instruct
