# A nightly PDF of the open pull requests. Take the value of `uses:` from the workflow that `orangu init` wrote.
name: Open pull requests
on:
  schedule:
    - cron: "0 5 * * *"
permissions:
  contents: read
  pull-requests: read
jobs:
  report:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: <owner>/<name>/ci@<version>
        with:
          command: export pr -o open-requests.pdf
      - uses: actions/upload-artifact@v4
        with:
          name: open-requests
          path: open-requests.pdf
