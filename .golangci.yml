version: "2"
linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - forbidigo
    - gocritic
    - gocyclo
    - intrange
    - misspell
    - modernize
    - nilerr
    - nolintlint
    - revive
    - thelper
    - unconvert
    - unparam
    - usestdlibvars
  settings:
    forbidigo:
      forbid:
        - {pattern: ^os\.Chdir$, msg: every use case takes its folder as an argument}
    gocyclo:
      min-complexity: 22
    thelper:
      # The body of a subtest takes a *testing.T too, and is no helper.
      test: {begin: false}
    errcheck:
      # Writes go to a buffer whose Flush is checked, and these close what was only read.
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln]
    depguard:
      rules:
        review-is-pure:
          files: ["**/review/*.go", "**/review/change/*.go", "!$test"]
          list-mode: lax
          allow: [github.com/orangu/orangu/review/change, github.com/orangu/orangu/internal/bom, github.com/orangu/orangu/internal/secrets]
          deny:
            - {pkg: github.com/orangu/orangu, desc: review imports only review/change}
            - {pkg: os, desc: review does no I/O}
            - {pkg: net, desc: review does no I/O}
        internal-holds-leaves:
          # The front ends are in cmd/orangu/internal, and the facade's parts in review/internal.
          files: ["${base-path}/internal/**", "!**/internal/testkit/**", "!$test"]
          list-mode: lax
          allow: [github.com/orangu/orangu/internal/]
          deny:
            - {pkg: github.com/orangu/orangu, desc: internal holds only leaves}
        below-review:
          files: ["**/graph/**", "**/inference/**", "!$test"]
          deny:
            - {pkg: github.com/orangu/orangu/review, desc: graph and inference know nothing of reviews}
        config-starts-nothing:
          files: ["**/review/config/*.go", "**/review/policy/*.go", "!$test"]
          deny:
            - {pkg: github.com/orangu/orangu/forge, desc: settings are read before any forge is known}
            - {pkg: github.com/orangu/orangu/review/check, desc: settings name a checker and never hold one}
            - {pkg: github.com/orangu/orangu/inference/server, desc: settings size the engine and never start it}
        checkers-decide-nothing:
          files: ["**/review/check/**", "!**/checktest/**", "!$test"]
          deny:
            - {pkg: github.com/orangu/orangu/review/run, desc: a checker sees no cache and no state}
            - {pkg: github.com/orangu/orangu/review/policy, desc: a checker sees no policy}
            - {pkg: github.com/orangu/orangu/review/project, desc: a checker gets all that it needs as input}
        parts-are-below-the-facade:
          files: ["**/review/internal/**", "**/review/run/*.go", "**/review/connect/*.go", "**/review/activity/*.go", "!$test"]
          deny:
            - {pkg: github.com/orangu/orangu/review/project, desc: the facade hands its parts all that they need}
        fronts-use-the-library:
          files: ["**/internal/cli/**", "**/internal/tui/**", "**/internal/session/**", "**/internal/mcp/**", "**/ci/*.go", "!$test"]
          deny:
            - {pkg: github.com/orangu/orangu/review/check/, desc: a front end reaches checkers through review/project}
        nothing-below-posts:
          files: ["**/review/**", "**/export/**", "**/graph/**", "**/inference/**", "!$test"]
          deny:
            - {pkg: github.com/orangu/orangu/forge, desc: only ci and the front ends reach a forge}
            - {pkg: github.com/orangu/orangu/ci, desc: only the front ends run a pipeline step}
        no-parser-to-post:
          files: ["**/export/**", "**/forge/**", "!$test"]
          deny:
            - {pkg: github.com/orangu/orangu/graph, desc: export and forge build without cgo}
            - {pkg: github.com/orangu/orangu/review/check, desc: export and forge only read reports}
            - {pkg: github.com/orangu/orangu/review/project, desc: export and forge only read reports}
        cobra-in-cli:
          files: ["!**/internal/cli/**"]
          deny:
            - {pkg: github.com/spf13/cobra, desc: only cmd/orangu/internal/cli imports Cobra}
        bubbletea-in-tui:
          files: ["!**/internal/tui/**"]
          deny:
            - {pkg: charm.land/bubbletea, desc: only cmd/orangu/internal/tui imports Bubble Tea}
  exclusions:
    rules:
      - linters: [errcheck]
        source: "^\\s*defer .*(Close\\(\\)|os\\.RemoveAll\\(.*\\))$"
      - linters: [revive, staticcheck]
        path: _test\.go
        text: dot.imports
formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/orangu/orangu]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
