GOLANGCI_LINT_VERSION := v2.15.0
APIDIFF_VERSION := v0.0.0-20261121134650-e1094eeca1b5
APIDIFF := bin/apidiff-$(APIDIFF_VERSION)
GOLANGCI_LINT := bin/golangci-lint-$(GOLANGCI_LINT_VERSION)
NVIM_VERSION := 0.12.2
NVIM_PREFIX := $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/crdcel/nvim-$(NVIM_VERSION)
EXAMPLES := $(patsubst %/api,%,$(wildcard testdata/examples/*/api))
BENCH ?= .
# The tests make much short-lived garbage. make lint runs go vet.
GO_TEST := GOGC=400 go test -vet=off
E2E := GOGC=400 hack/e2e.sh
# packages returns the folders of the files that grep finds with some arguments.
packages = $(addprefix ./,$(sort $(dir $(shell grep -rlE $(1) pkg))))
SHORTENED = $(call packages,--include='*_test.go' 'testkit\.Rounds')
# The tests of diff link all of client-go. Those of cli run its goroutines too.
CONCURRENT = $(call packages,--include='*.go' --exclude='*_test.go' --exclude-dir=testsupport --exclude-dir=diff '^\s*go |group\.Go')

.PHONY: build manifests docs test test-all test-race test-neovim verify lint apidiff e2e install-test dist vsix bench

build: ## Build bin/crdcel.
	go build -o bin/crdcel ./cmd/crdcel

manifests: build ## Generate the examples' CRDs.
	cd testdata/examples && PATH="$(CURDIR)/bin:$$PATH" go generate ./...

docs: ## Generate the marker reference. make test fails while it is stale.
	go test ./pkg/internal/explain -update

test: ## Run the tests that need no server, with a quarter of each property test's rounds.
	$(GO_TEST) -short ./...

test-all: ## Run the property tests in full, in process and on 1.30 and 1.38, and the short tests on each release between.
	$(GO_TEST) $(SHORTENED)
	KUBE_VERSIONS="1.30 1.38" $(E2E)
	KUBE_VERSIONS="1.31 1.32 1.33 1.34 1.35 1.36 1.37" $(E2E) -short

test-race: ## Run the tests of the packages that start goroutines under the race detector. It needs a C compiler.
	CGO_ENABLED=1 GORACE=atexit_sleep_ms=0 $(GO_TEST) -race -short -timeout 30m $(CONCURRENT)

test-neovim: $(NVIM_PREFIX)/bin/nvim ## Drive the language server from a real Neovim, with the configuration in the manual.
	PATH="$(NVIM_PREFIX)/bin:$$PATH" $(GO_TEST) -tags neovim -count=1 -run TestNeovim ./pkg/cli

verify: build ## Fail if a generated file is stale.
	for example in $(EXAMPLES); do (cd $$example && "$(CURDIR)/bin/crdcel" check crd:allowDangerousTypes=true policy paths=./api/... output:dir=crds) || exit 1; done
	cd testdata/examples/quickstart && "$(CURDIR)/bin/crdcel" check docs jsonschema paths=./api/... output:docs:dir=docs output:jsonschema:dir=schemas
	cd testdata/examples/channels && "$(CURDIR)/bin/crdcel" check --feature-gates='*' crd paths=./api/... output:crd:dir=experimental/crds
	go mod tidy -diff

lint: $(GOLANGCI_LINT) ## Run go vet and golangci-lint on all code, tests included.
	go vet ./...
	go vet -tags e2e,neovim ./...
	$(GOLANGCI_LINT) run ./...
	$(GOLANGCI_LINT) run --build-tags e2e,neovim ./...
	for module in testdata/examples hack/apis; do (cd $$module && go vet ./... && "$(CURDIR)/$(GOLANGCI_LINT)" run ./...) || exit 1; done

apidiff: $(APIDIFF) ## Fail if a program that was written against the first release's Go API would break.
	hack/apidiff.sh $(APIDIFF)

e2e: ## Run the short tests against real API servers: 1.30 and 1.38, or the one in KUBEBUILDER_ASSETS.
	$(E2E) -short

install-test: ## Install crdcel in each documented way, and run it from outside the checkout.
	hack/install-test.sh

dist: ## Build archives for Linux, macOS and Windows, with checksums, in dist/.
	hack/dist.sh

vsix: ## Check the types of the VS Code extension, and pack it as dist/crdcel.vsix. It needs Node.js.
	rm -rf bin/vscode && mkdir -p bin dist && cp -R hack/vscode bin && cp LICENSE bin/vscode
	cd bin/vscode && npm install --ignore-scripts --no-audit --no-fund && npx vsce package --out ../../dist/crdcel.vsix
	rm -rf bin/vscode

bench: build ## Measure crdcel beside controller-gen and kubectl. See docs/performance.md.
	go build -o bin/meter ./pkg/internal/testsupport/bench/meter
	GOBIN="$(CURDIR)/bin" go install sigs.k8s.io/controller-tools/cmd/controller-gen@$$(go list -m -f '{{.Version}}' sigs.k8s.io/controller-tools)
	KUBE_VERSIONS=1.34 hack/e2e.sh ./pkg/internal/testsupport/bench -run '^$$' -bench '$(BENCH)' -benchtime 1x -v

$(GOLANGCI_LINT):
	GOBIN="$(CURDIR)/bin" go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(GOLANGCI_LINT_VERSION)
	mv bin/golangci-lint $@

$(APIDIFF):
	GOBIN="$(CURDIR)/bin" go install golang.org/x/exp/cmd/apidiff@$(APIDIFF_VERSION)
	mv bin/apidiff $@

$(NVIM_PREFIX)/bin/nvim:
	micromamba create --quiet --yes --prefix "$(NVIM_PREFIX)" --channel conda-forge nvim=$(NVIM_VERSION)
