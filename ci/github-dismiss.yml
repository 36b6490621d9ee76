# Runs a request's review again when a comment dismisses a finding. It checks nothing out.
# Keep it apart from the review's workflow: there a comment would skip the required job, and GitHub counts that as passed.
name: Dismissals
on:
  issue_comment:
    types: [created, edited]
  pull_request_review_comment:
    types: [created, edited]
permissions:
  actions: write
  contents: read
  pull-requests: write
jobs:
  recheck:
    if: (github.event.pull_request || github.event.issue.pull_request) && startsWith(github.event.comment.body, '/orangu')
    runs-on: ubuntu-latest
    steps:
      - uses: orangu/orangu/ci@main
        with:
          # The name of the review's workflow file.
          command: recheck orangu.yml
