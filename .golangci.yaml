version: "2"
linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - gocritic
    - misspell
    - nilerr
    - revive
    - unconvert
    - unparam
    - usestdlibvars
  settings:
    depguard:
      rules:
        controller-tools:
          files: ["!**/pkg/internal/pipeline/source/*", "!**/pkg/internal/run/*", "!**/pkg/generator/*", "!$test"]
          deny:
            - pkg: sigs.k8s.io/controller-tools
              desc: only source, run and generator know controller-tools
        foundations:
          files: ["**/pkg/rule/*", "**/pkg/diag/*"]
          deny:
            - pkg: github.com/crdcel/crdcel/pkg/internal
              desc: imports run one way, down to rule and diag
formatters:
  enable:
    - gofmt
    - goimports
  settings:
    goimports:
      local-prefixes: [github.com/crdcel/crdcel]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
