<?xml version="1.0" encoding="UTF-8"?>
<testsuites>
  <testsuite name="orangu" tests="0" failures="0" errors="0" skipped="0" time="65.2"></testsuite>
</testsuites>
