<?xml version="1.0" encoding="UTF-8"?>
<testsuites>
  <testsuite name="orangu" tests="19" failures="3" errors="0" skipped="12" time="4">
    <testcase classname="Gemfile.lock" name="review" file="Gemfile.lock" time="0">
      <skipped message="lock file">Gemfile.lock:1: This may be a secret. (minor, rule possible-secret, does not block)</skipped>
    </testcase>
    <testcase classname="README.md" name="security (secrets only)" file="README.md" time="0"></testcase>
    <testcase classname="README.md" name="documentation" file="README.md" time="0">
      <skipped message="not examined"></skipped>
    </testcase>
    <testcase classname="app/price.rb" name="code" file="app/price.rb" time="0"></testcase>
    <testcase classname="app/price.rb" name="security (secrets only)" file="app/price.rb" time="0"></testcase>
    <testcase classname="app/price.rb" name="memory" file="app/price.rb" time="0">
      <skipped message="not examined"></skipped>
    </testcase>
    <testcase classname="app/price.rb" name="performance" file="app/price.rb" time="0">
      <skipped message="not examined"></skipped>
    </testcase>
    <testcase classname="app/price.rb" name="test_suite" file="app/price.rb" time="0">
      <skipped message="not examined"></skipped>
    </testcase>
    <testcase classname="app/price.rb" name="documentation" file="app/price.rb" time="0">
      <skipped message="not examined"></skipped>
    </testcase>
    <testcase classname="app/show.erb" name="security (secrets only)" file="app/show.erb" time="0"></testcase>
    <testcase classname="app/show.erb" name="code" file="app/show.erb" time="0">
      <skipped message="not examined"></skipped>
    </testcase>
    <testcase classname="app/show.erb" name="memory" file="app/show.erb" time="0">
      <skipped message="not examined"></skipped>
    </testcase>
    <testcase classname="app/show.erb" name="performance" file="app/show.erb" time="0">
      <skipped message="not examined"></skipped>
    </testcase>
    <testcase classname="app/show.erb" name="test_suite" file="app/show.erb" time="0">
      <skipped message="not examined"></skipped>
    </testcase>
    <testcase classname="app/show.erb" name="documentation" file="app/show.erb" time="0">
      <skipped message="not examined"></skipped>
    </testcase>
    <testcase classname="app/invoice.rb" name="code (compiler findings only)" file="app/invoice.rb" time="0">
      <failure message="a finding blocks">app/invoice.rb:4: `total` now needs a discount. (major, compiler) Related: → app/price.rb:2 defined here → /close Fix: @@ app/invoice.rb:4 - total(items) + total(items, 0) @@ app/price.rb:1 +# Prices are in cents.</failure>
    </testcase>
    <testcase classname="Cross-file check" name="compiler" time="0">
      <failure message="a finding blocks">app/invoice.rb:4: `total` now needs a discount. (major, compiler) Related: → app/price.rb:2 defined here → /close Fix: @@ app/invoice.rb:4 - total(items) + total(items, 0) @@ app/price.rb:1 +# Prices are in cents.</failure>
    </testcase>
    <testcase classname="Cross-file check" name="tests" time="0">
      <failure message="a finding blocks">The change: The test `invoice_test` passes on the base, and fails now. (major, tests) Evidence: $ rake test │ 1 failure │ ``` │ /merge │ ::error::@all \x1b[31m&lt;b&gt;red&lt;/b&gt;</failure>
    </testcase>
    <testcase classname="Cross-file check" name="linter" time="0">
      <skipped message="not examined"></skipped>
    </testcase>
  </testsuite>
</testsuites>
