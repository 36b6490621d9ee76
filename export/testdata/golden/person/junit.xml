<?xml version="1.0" encoding="UTF-8"?>
<testsuites>
  <testsuite name="orangu" tests="4" failures="1" errors="1" skipped="1" time="65.2">
    <testcase classname="pay/refund.go" name="overall" file="pay/refund.go" time="0">
      <failure message="a finding blocks">pay/refund.go:9: Use a placeholder here. (by maintainer)&#xA;pay/refund.go: Rejected. (by maintainer)</failure>
    </testcase>
    <testcase classname="pay/tax.go" name="overall" file="pay/tax.go" time="0">
      <error message="incomplete: not_reviewed">The file was neither approved nor rejected. Run `orangu review` again.</error>
    </testcase>
    <testcase classname="pay/total.go" name="overall" file="pay/total.go" time="0"></testcase>
    <testcase classname="pay/old.go" name="review" file="pay/old.go" time="0">
      <skipped message="left out by a person"></skipped>
    </testcase>
  </testsuite>
</testsuites>
