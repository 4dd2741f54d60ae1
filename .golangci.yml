version: "2"
run:
  allow-parallel-runners: true
linters:
  default: standard
  enable: [bodyclose, errorlint, gocognit, misspell, modernize, nilerr, rowserrcheck, unconvert, usestdlibvars]
  settings:
    gocognit:
      min-complexity: 30
  exclusions:
    presets: [std-error-handling]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
formatters:
  enable: [gofmt]
