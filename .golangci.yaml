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
          files: ["!**/pkg/internal/pipeline/source/*", "!**/pipeline/reshape/trim.go", "!**/pkg/internal/run/*", "!**/pkg/generator/*", "!$test"]
          deny: [{pkg: sigs.k8s.io/controller-tools, desc: "only source, run and generator know controller-tools"}]
        cel-go:
          files: ["!**/pkg/internal/celexpr/syntax/*", "!**/pkg/internal/kube/compile/*", "!$test"]
          deny: [{pkg: github.com/google/cel-go, desc: "only celexpr/syntax and kube/compile know cel-go"}]
        test-support:
          files: ["!**/pkg/internal/testsupport/**", "!$test"]
          deny: [{pkg: github.com/crdcel/crdcel/pkg/internal/testsupport, desc: it is for tests}]
        # Each of the rules below names the internal packages that its files may import. See docs/architecture.md.
        foundations:
          files: ["**/markers/*", "**/pkg/rule/*", "**/pkg/diag/*", "**/pkg/internal/schema/*", "**/pkg/internal/upstream/*", "!$test"]
          list-mode: lax
          deny: [{pkg: github.com/crdcel/crdcel/pkg/internal, desc: imports run one way}]
          allow:
            - github.com/crdcel/crdcel/pkg/internal/celexpr/syntax
        report:
          files: ["**/pkg/internal/report/*", "!$test"]
          list-mode: lax
          deny: [{pkg: github.com/crdcel/crdcel/pkg/internal, desc: imports run one way}]
          allow:
            - github.com/crdcel/crdcel/pkg/internal/schema
        files:
          files: ["**/pkg/internal/files/*", "!$test"]
          list-mode: lax
          deny: [{pkg: github.com/crdcel/crdcel/pkg/internal, desc: imports run one way}]
          allow:
            - github.com/crdcel/crdcel/pkg/internal/report
        kube:
          files: ["**/pkg/internal/kube/**", "!$test"]
          list-mode: lax
          deny: [{pkg: github.com/crdcel/crdcel/pkg/internal, desc: imports run one way}]
          allow:
            - github.com/crdcel/crdcel/pkg/internal/kube
            - github.com/crdcel/crdcel/pkg/internal/schema
            - github.com/crdcel/crdcel/pkg/internal/upstream
        celexpr:
          files: ["**/pkg/internal/celexpr/**", "!$test"]
          list-mode: lax
          deny: [{pkg: github.com/crdcel/crdcel/pkg/internal, desc: imports run one way}]
          allow:
            - github.com/crdcel/crdcel/pkg/internal/celexpr
            - github.com/crdcel/crdcel/pkg/internal/kube
            - github.com/crdcel/crdcel/pkg/internal/schema
        first-stages:
          files: ["**/pipeline/source/*", "**/pipeline/reshape/*", "**/pipeline/resolve/*", "!$test"]
          list-mode: lax
          deny: [{pkg: github.com/crdcel/crdcel/pkg/internal, desc: imports run one way}]
          allow:
            - github.com/crdcel/crdcel/pkg/internal/celexpr
            - github.com/crdcel/crdcel/pkg/internal/kube
            - github.com/crdcel/crdcel/pkg/internal/report
            - github.com/crdcel/crdcel/pkg/internal/schema
            - github.com/crdcel/crdcel/pkg/internal/upstream
        plan:
          files: ["**/pipeline/plan/*", "!$test"]
          list-mode: lax
          deny: [{pkg: github.com/crdcel/crdcel/pkg/internal, desc: imports run one way}]
          allow:
            - github.com/crdcel/crdcel/pkg/internal/celexpr
            - github.com/crdcel/crdcel/pkg/internal/kube
            - github.com/crdcel/crdcel/pkg/internal/report
            - github.com/crdcel/crdcel/pkg/internal/schema
            - github.com/crdcel/crdcel/pkg/internal/upstream
            - github.com/crdcel/crdcel/pkg/internal/pipeline/resolve
        last-stages:
          files: ["**/pipeline/emit/*", "**/pipeline/verify/*", "**/pipeline/lint/*", "!$test"]
          list-mode: lax
          deny: [{pkg: github.com/crdcel/crdcel/pkg/internal, desc: imports run one way}]
          allow:
            - github.com/crdcel/crdcel/pkg/internal/celexpr
            - github.com/crdcel/crdcel/pkg/internal/kube
            - github.com/crdcel/crdcel/pkg/internal/report
            - github.com/crdcel/crdcel/pkg/internal/schema
            - github.com/crdcel/crdcel/pkg/internal/upstream
            - github.com/crdcel/crdcel/pkg/internal/pipeline/plan
            - github.com/crdcel/crdcel/pkg/internal/pipeline/resolve
        pipeline:
          files: ["**/pkg/internal/pipeline/*", "!$test"]
          list-mode: lax
          deny: [{pkg: github.com/crdcel/crdcel/pkg/internal, desc: imports run one way}]
          allow:
            - github.com/crdcel/crdcel/pkg/internal/celexpr
            - github.com/crdcel/crdcel/pkg/internal/kube
            - github.com/crdcel/crdcel/pkg/internal/report
            - github.com/crdcel/crdcel/pkg/internal/schema
            - github.com/crdcel/crdcel/pkg/internal/upstream
            - github.com/crdcel/crdcel/pkg/internal/pipeline
        offline:
          files: ["**/pkg/internal/offline/**", "!$test"]
          list-mode: lax
          deny: [{pkg: github.com/crdcel/crdcel/pkg/internal, desc: imports run one way}]
          allow:
            - github.com/crdcel/crdcel/pkg/internal/celexpr
            - github.com/crdcel/crdcel/pkg/internal/kube
            - github.com/crdcel/crdcel/pkg/internal/report
            - github.com/crdcel/crdcel/pkg/internal/schema
            - github.com/crdcel/crdcel/pkg/internal/upstream
            - github.com/crdcel/crdcel/pkg/internal/offline
            - github.com/crdcel/crdcel/pkg/internal/pipeline$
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
