version: "2"
linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - gocritic
    - lll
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
          files: ["**/markers/*", "**/pkg/rule/*", "**/pkg/diag/*", "**/pkg/internal/lists/*", "**/pkg/internal/schema/*", "**/pkg/internal/upstream/*", "!$test"]
          list-mode: lax
          deny: [{pkg: github.com/crdcel/crdcel/pkg/internal, desc: imports run one way}]
          allow:
            - github.com/crdcel/crdcel/pkg/internal/celexpr/syntax
            - github.com/crdcel/crdcel/pkg/internal/lists
        on-schema:
          files: ["**/pkg/internal/report/*", "**/pkg/internal/roundtrip/*", "!$test"]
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
            - github.com/crdcel/crdcel/pkg/internal/lists
            - github.com/crdcel/crdcel/pkg/internal/schema
        first-stages:
          files: ["**/pkg/internal/admission/*", "**/pipeline/source/*", "**/pipeline/reshape/*", "**/pipeline/resolve/*", "!$test"]
          list-mode: lax
          deny: [{pkg: github.com/crdcel/crdcel/pkg/internal, desc: imports run one way}]
          allow:
            - github.com/crdcel/crdcel/pkg/internal/celexpr
            - github.com/crdcel/crdcel/pkg/internal/kube
            - github.com/crdcel/crdcel/pkg/internal/lists
            - github.com/crdcel/crdcel/pkg/internal/pipeline/equality
            - github.com/crdcel/crdcel/pkg/internal/report
            - github.com/crdcel/crdcel/pkg/internal/roundtrip
            - github.com/crdcel/crdcel/pkg/internal/schema
            - github.com/crdcel/crdcel/pkg/internal/upstream
        lower:
          files: ["**/pipeline/equality/*", "**/pipeline/lower/*", "!$test"]
          list-mode: lax
          deny: [{pkg: github.com/crdcel/crdcel/pkg/internal, desc: imports run one way}]
          allow:
            - github.com/crdcel/crdcel/pkg/internal/admission
            - github.com/crdcel/crdcel/pkg/internal/celexpr
            - github.com/crdcel/crdcel/pkg/internal/kube$
            - github.com/crdcel/crdcel/pkg/internal/lists
            - github.com/crdcel/crdcel/pkg/internal/roundtrip
            - github.com/crdcel/crdcel/pkg/internal/schema
            - github.com/crdcel/crdcel/pkg/internal/pipeline/equality
            - github.com/crdcel/crdcel/pkg/internal/pipeline/resolve
        last-stages:
          files: ["**/pipeline/plan/*", "**/pipeline/emit/*", "**/pipeline/verify/*", "**/pipeline/lint/*", "**/pipeline/words/*", "!$test"]
          list-mode: lax
          deny: [{pkg: github.com/crdcel/crdcel/pkg/internal, desc: imports run one way}]
          allow:
            - github.com/crdcel/crdcel/pkg/internal/admission
            - github.com/crdcel/crdcel/pkg/internal/celexpr
            - github.com/crdcel/crdcel/pkg/internal/kube
            - github.com/crdcel/crdcel/pkg/internal/lists
            - github.com/crdcel/crdcel/pkg/internal/report
            - github.com/crdcel/crdcel/pkg/internal/roundtrip
            - github.com/crdcel/crdcel/pkg/internal/schema
            - github.com/crdcel/crdcel/pkg/internal/upstream
            - github.com/crdcel/crdcel/pkg/internal/pipeline/equality
            - github.com/crdcel/crdcel/pkg/internal/pipeline/lower
            - github.com/crdcel/crdcel/pkg/internal/pipeline/plan
            - github.com/crdcel/crdcel/pkg/internal/pipeline/resolve
        stock:
          files: ["**/pipeline/stock/*", "!$test"]
          list-mode: lax
          deny: [{pkg: github.com/crdcel/crdcel/pkg/internal, desc: imports run one way}]
          allow:
            - github.com/crdcel/crdcel/pkg/internal/celexpr
            - github.com/crdcel/crdcel/pkg/internal/kube
            - github.com/crdcel/crdcel/pkg/internal/lists
            - github.com/crdcel/crdcel/pkg/internal/report
            - github.com/crdcel/crdcel/pkg/internal/schema
            - github.com/crdcel/crdcel/pkg/internal/pipeline/
        pipeline:
          files: ["**/pkg/internal/pipeline/*", "!$test"]
          list-mode: lax
          deny: [{pkg: github.com/crdcel/crdcel/pkg/internal, desc: imports run one way}]
          allow:
            - github.com/crdcel/crdcel/pkg/internal/kube
            - github.com/crdcel/crdcel/pkg/internal/report
            - github.com/crdcel/crdcel/pkg/internal/schema
            - github.com/crdcel/crdcel/pkg/internal/pipeline
        publish:
          files: ["**/pkg/internal/publish/**", "!$test"]
          list-mode: lax
          deny: [{pkg: github.com/crdcel/crdcel/pkg/internal/run, desc: imports run one way}]
        offline:
          files: ["**/pkg/internal/offline/**", "!$test"]
          list-mode: lax
          deny: [{pkg: github.com/crdcel/crdcel/pkg/internal, desc: imports run one way}]
          allow:
            - github.com/crdcel/crdcel/pkg/internal/admission
            - github.com/crdcel/crdcel/pkg/internal/celexpr
            - github.com/crdcel/crdcel/pkg/internal/kube
            - github.com/crdcel/crdcel/pkg/internal/lists
            - github.com/crdcel/crdcel/pkg/internal/report
            - github.com/crdcel/crdcel/pkg/internal/roundtrip
            - github.com/crdcel/crdcel/pkg/internal/schema
            - github.com/crdcel/crdcel/pkg/internal/upstream
            - github.com/crdcel/crdcel/pkg/internal/offline
            - github.com/crdcel/crdcel/pkg/internal/pipeline$
    lll:
      line-length: 140
  exclusions:
    rules:
      # A row of a test's table, or a marker in an example, reads best on one line.
      - {path: "_test\\.go|testsupport/", linters: [lll]}
      - {source: "// \\+", linters: [lll]}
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
