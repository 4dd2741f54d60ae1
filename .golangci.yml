version: "2"
run:
  allow-parallel-runners: true
linters:
  default: standard
  enable: [bodyclose, errorlint, exhaustive, gocognit, misspell, modernize, nilerr, rowserrcheck, unconvert, usestdlibvars]
  settings:
    exhaustive:
      explicit-exhaustive-switch: true # only where a comment asks, as on each engine's switch over compare.Op
    modernize:
      disable: [stringsbuilder] # += reads better over a handful of parts
    gocognit:
      min-complexity: 30
  exclusions:
    presets: [std-error-handling]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
formatters:
  enable: [gofmt]
