GOLANGCI_LINT_VERSION := v2.15.0
GOLANGCI_LINT := bin/golangci-lint-$(GOLANGCI_LINT_VERSION)
EXAMPLES := $(patsubst %/api,%,$(wildcard testdata/examples/*/api))

.PHONY: build manifests docs test verify lint e2e

build: ## Build bin/crdcel.
	go build -o bin/crdcel ./cmd/crdcel

manifests: build ## Generate the examples' CRDs.
	cd testdata/examples && PATH="$(CURDIR)/bin:$$PATH" go generate ./...

docs: ## Generate the marker reference. make test fails while it is stale.
	go test ./pkg/internal/reference -update

test: ## Run the tests that need no server.
	go test ./...

verify: build ## Fail if a generated file is stale.
	for example in $(EXAMPLES); do (cd $$example && "$(CURDIR)/bin/crdcel" check crd:allowDangerousTypes=true paths=./api/... output:crd:dir=crds) || exit 1; done
	go mod tidy -diff

lint: $(GOLANGCI_LINT) ## Run go vet and golangci-lint on all code, tests included.
	go vet ./...
	go vet -tags e2e ./...
	$(GOLANGCI_LINT) run ./...
	$(GOLANGCI_LINT) run --build-tags e2e ./...
	cd testdata/examples && go vet ./... && "$(CURDIR)/$(GOLANGCI_LINT)" run ./...

e2e: ## Run the tests against real API servers: 1.30 and 1.34, or the one in KUBEBUILDER_ASSETS.
	hack/e2e.sh

$(GOLANGCI_LINT):
	GOBIN="$(CURDIR)/bin" go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(GOLANGCI_LINT_VERSION)
	mv bin/golangci-lint $@
