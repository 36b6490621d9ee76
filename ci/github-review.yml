name: Review
on:
  pull_request:
    # With "edited", a request that is given another target is reviewed against that.
    types: [opened, synchronize, reopened, edited]
  merge_group:
  # A run on the default branch reviews what lands there, and fills the caches that all requests share.
  push:
    branches: [main]
permissions:
  contents: read
  pull-requests: write
  statuses: write
concurrency:
  # A new commit ends the review of its request. Each push to the default branch has a review of its own.
  group: orangu-${{ github.event.pull_request.number || github.sha }}
  cancel-in-progress: true
jobs:
  review:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: orangu/orangu/ci@main
        with:
          model: ibm-granite/granite-3.3-2b-instruct
