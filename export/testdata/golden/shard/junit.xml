<?xml version="1.0" encoding="UTF-8"?>
<testsuites>
  <testsuite name="orangu" tests="1" failures="0" errors="0" skipped="0" time="65.2">
    <testcase classname="pay/total.go" name="code" file="pay/total.go" time="0"></testcase>
  </testsuite>
</testsuites>
