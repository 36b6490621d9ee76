<?xml version="1.0" encoding="UTF-8"?>
<testsuites>
  <testsuite name="orangu" tests="16" failures="3" errors="4" skipped="1" time="65.2">
    <testcase classname="go.sum" name="review" file="go.sum" time="0">
      <skipped message="lock file"></skipped>
    </testcase>
    <testcase classname="pay/refund.go" name="code" file="pay/refund.go" time="1.5">
      <failure message="a finding blocks">pay/refund.go:9-10: The `id` goes into the query unescaped, which allows **SQL injection**. (critical, confidence 95)&#xA;pay/refund.go:11: The error is returned without saying which refund failed. (minor, confidence 85, does not block)</failure>
    </testcase>
    <testcase classname="pay/refund.go" name="security" file="pay/refund.go" time="0">
      <failure message="a finding blocks">pay/refund.go:9: SQL injection: the id goes into the query unescaped. (major, confidence 90)</failure>
    </testcase>
    <testcase classname="pay/refund.go" name="memory" file="pay/refund.go" time="0">
      <system-out>pay/refund.go:10: The rows are never closed. (major, confidence 90, withdrawn after verification: Exec returns no rows.)</system-out>
    </testcase>
    <testcase classname="pay/refund.go" name="performance" file="pay/refund.go" time="0">
      <system-out>pay/refund.go:9: The table is scanned in full. (major, confidence 85, dismissed by maintainer: the column is indexed)</system-out>
    </testcase>
    <testcase classname="pay/refund.go" name="test_suite" file="pay/refund.go" time="0">
      <system-out>pay/refund.go: No test covers a refund. (major, confidence 60, does not block)</system-out>
    </testcase>
    <testcase classname="pay/ledger.go" name="code" file="pay/ledger.go" time="0">
      <failure message="a finding blocks">pay/ledger.go: The totals are summed as floats. (major, confidence 80)&#xA;The reply was cut short. Raise review_max_tokens.</failure>
    </testcase>
    <testcase classname="pay/ledger.go" name="security" file="pay/ledger.go" time="0"></testcase>
    <testcase classname="pay/ledger.go" name="memory" file="pay/ledger.go" time="0">
      <error message="incomplete: timeout">The server did not answer in time. Raise --timeout.</error>
    </testcase>
    <testcase classname="pay/ledger.go" name="performance" file="pay/ledger.go" time="0">
      <error message="incomplete: timeout">The server did not answer in time. Raise --timeout.</error>
    </testcase>
    <testcase classname="pay/tax.go" name="code" file="pay/tax.go" time="0"></testcase>
    <testcase classname="pay/tax.go" name="memory" file="pay/tax.go" time="0">
      <error message="incomplete: timeout">The server did not answer in time. Raise --timeout.</error>
    </testcase>
    <testcase classname="pay/rates.go" name="code" file="pay/rates.go" time="0"></testcase>
    <testcase classname="pay/total.go" name="code" file="pay/total.go" time="0"></testcase>
    <testcase classname="pay/total.go" name="security" file="pay/total.go" time="0"></testcase>
    <testcase classname="pay/unplanned.go" name="review" file="pay/unplanned.go" time="0">
      <error message="incomplete: not reviewed"></error>
    </testcase>
  </testsuite>
</testsuites>
