name: Stand-in for actions/checkout
description: Copies the shallow checkout that the test has made, with its .git, which act's own copy leaves out
runs:
  using: composite
  steps:
    - shell: bash
      run: cp -R "$STAND_IN_CHECKOUT/." .
