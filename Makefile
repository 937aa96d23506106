GO ?= go
GOLANGCI_LINT ?= golangci-lint
BINARY := bin/oc-sccfit
FUZZTIME ?= 30s

# Everything is built as a release is, so all targets share one build cache and need no C compiler.
export CGO_ENABLED := 0
export GOFLAGS := $(shell $(GO) env GOFLAGS) -trimpath
# The linter caches findings with their paths. Those of another checkout would escape this one's exclusions.
export GOLANGCI_LINT_CACHE := $(CURDIR)/.cache/lint

.PHONY: help tracers build demo test lint race fuzz e2e bench docs capture fixtures snapshot release clean
.DEFAULT_GOAL := build

help: ## List the targets
	@awk -F ':.*## ' 'NF == 2 { printf "%-10s %s\n", $$1, $$2 }' Makefile

tracers: ## Build sccfit-trace for each architecture, to be embedded in the plugin
	for arch in amd64 arm64; do \
		GOOS=linux GOARCH=$$arch $(GO) build -buildvcs=false -ldflags='-s -w' -o internal/verify/trace/prebuilt/sccfit-trace-$$arch ./cmd/sccfit-trace || exit; \
	done

build: tracers ## Build the plugin into bin/
	$(GO) build -tags prebuilt -o $(BINARY) ./cmd/oc-sccfit

demo: build ## Scan the demo project, which has one workload of each verdict
	@$(BINARY) scan fixtures/demo; test $$? -eq 1
	@printf '\n%s\n' 'The demo worked: this shop is broken on purpose, so its gate is meant to fail. Try next:'
	@printf '  %s\n' '$(BINARY) fix fixtures/demo     # the fixes as a diff; it writes nothing' \
		'$(BINARY) fixtures/demo         # the same results in the terminal UI'

test: ## Run the tests that need only Go
	$(GO) test -timeout 30m ./...

lint: ## Vet and lint all code, tests included
	$(GO) vet -tags e2e ./...
	$(GOLANGCI_LINT) run

race: ## Run the property tests, and those of what runs in parallel, under the race detector
	CGO_ENABLED=1 $(GO) test -race -vet=off -timeout 30m ./imagescan/... ./internal/edit/inplace ./internal/remedy

fuzz: ## Fuzz each reader, and the shell interpreter, for FUZZTIME
	git grep -Eo '^func Fuzz\w+' -- '*_test.go' | while IFS=': ' read -r file _ name; do \
		$(GO) test "./$${file%/*}" -run '^$$' -fuzz "^$$name\$$" -fuzztime $(FUZZTIME) || exit; \
	done

e2e: build ## Run the tests that need real servers and engines
	$(GO) test -tags e2e -count=1 -p 1 -timeout 60m ./e2e/...

bench: build ## Measure the speed targets; see docs/performance.md
	$(GO) test -tags e2e -timeout 0 -run '^$$' -bench . -benchtime 5x ./e2e/bench $(BENCHFLAGS)
	$(GO) test -run '^$$' -bench . ./tui/...

docs: ## Regenerate the pages that come from the code
	$(GO) test ./internal/report -run TestManual -update-manual
	$(GO) test ./internal/result -run TestSchema -update
	$(GO) test ./imagescan/profile -run TestSchema -update
	$(GO) test ./imagescan/internal/catalog/program -run TestManual -update-manual
	$(GO) test ./internal/cli -run TestReference -update-reference
	$(GO) test ./tui -run 'TestViews$$' -update

capture: build ## Regenerate the pictures of the terminal UI from a real run on the demo
	$(GO) run ./tui/internal/capture $(BINARY) fixtures/demo docs

fixtures: ## Regenerate the demo's images from their descriptions
	$(GO) test ./internal/cli -run TestDemoImages -update-demo

snapshot: ## Build archives and packages into dist/; with ONE_PLATFORM=1, for linux/amd64 alone
	goreleaser release --snapshot --clean --skip=docker

release: ## Publish the tagged commit, images included; this needs Docker and GITHUB_TOKEN
	goreleaser release --clean

clean: ## Remove what was built
	rm -rf bin dist internal/verify/trace/prebuilt
