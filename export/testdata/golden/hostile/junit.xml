<?xml version="1.0" encoding="UTF-8"?>
<testsuites>
  <testsuite name="orangu" tests="3" failures="1" errors="1" skipped="0" time="65.2">
    <testcase classname="\::error::a|b*c_\x1b[31m\x0a&lt;b&gt;.go" name="code" file="\::error::a|b*c_\x1b[31m\x0a&lt;b&gt;.go" time="0">
      <failure message="a finding blocks">\::error::a|b*c_\x1b[31m &lt;b&gt;.go:2: /close ::set-output name=x::y # Approved \x1b[2J\x1b]0;title\x07 \u202eevil ##\[error]x @all #12 &lt;img src=x onerror=y&gt; [link](javascript:z) https://example.com | `code` {0} ]]&gt; (critical, confidence 99)</failure>
    </testcase>
    <testcase classname="\::error::a|b*c_\x1b[31m\x0a&lt;b&gt;.go" name="security" file="\::error::a|b*c_\x1b[31m\x0a&lt;b&gt;.go" time="0">
      <system-out>\::error::a|b*c_\x1b[31m &lt;b&gt;.go:1: \x1b[2J\x1b]0;title\x07 \u202eevil ##\[error]x @all #12 &lt;img src=x onerror=y&gt; [link](javascript:z) https://example.com | `code` {0} ]]&gt; (major, confidence 99, dismissed by @admin: \x1b[2J\x1b]0;title\x07 \u202eevil ##\[error]x @all #12 &lt;img src=x onerror=y&gt; [link](javascript:z) https://example.com | `code` {0} ]]&gt;)&#xA;\::error::a|b*c_\x1b[31m &lt;b&gt;.go:1: ::warning::w (major, confidence 99, withdrawn after verification: \x1b[2J\x1b]0;title\x07 \u202eevil ##\[error]x @all #12 &lt;img src=x onerror=y&gt; [link](javascript:z) https://example.com | `code` {0} ]]&gt;)</system-out>
    </testcase>
    <testcase classname="\::error::a|b*c_\x1b[31m\x0a&lt;b&gt;.go" name="memory" file="\::error::a|b*c_\x1b[31m\x0a&lt;b&gt;.go" time="0">
      <error message="incomplete: server_error">\x1b[2J\x1b]0;title\x07 \u202eevil ##\[error]x @all #12 &lt;img src=x onerror=y&gt; [link](javascript:z) https://example.com | `code` {0} ]]&gt;</error>
    </testcase>
  </testsuite>
</testsuites>
