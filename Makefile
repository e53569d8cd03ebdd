# `make help` lists the targets. docs/contributing.md explains them.

# Only the vz driver needs cgo. Elsewhere the binaries are static, so that they run in any guest.
export CGO_ENABLED := $(if $(filter Darwin,$(shell uname -s)),1,0)

COMMANDS := ./harness/cmd/porthole ./pane/cmd/porthole-pane ./images/cmd/porthole-guest
SUITES ?= $(filter-out bench soak internal traces,$(notdir $(wildcard e2e/*)))
ARCHES ?= amd64 arm64
PREFIX ?= /usr/local
NPM_STAMP := node_modules/.package-lock.json

.DEFAULT_GOAL := build
.NOTPARALLEL:
.PHONY: help demo check setup build page install dist app contract cross test e2e lint vulnerabilities format docs docs-fresh \
	bench bench-pane conformance soak clean

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z0-9-]+:.*## / { printf "  %-12s %s\n", $$1, $$2 }' Makefile

demo: ## Set up, build, open a page (URL=...) and save screenshot.png
	ci/setup run
	$(MAKE) build
	ci/demo

check: ## Set up, build and run every test
	ci/setup test
	$(MAKE) test e2e

setup: ## Install what the tests and the linters need (Debian, Ubuntu)
	ci/setup all

build: page ## Build the programs into bin/
	ci/build bin

page: $(NPM_STAMP)
	node_modules/.bin/esbuild app=pane/web/src/main.ts app=pane/web/styles/app.css --outdir=pane/web/public \
		--bundle --minify --format=esm --target=safari17,chrome120,firefox125 --log-level=warning

install: build ## Install the programs, the manual and the completions (PREFIX=/usr/local)
	ci/install bin "$(DESTDIR)$(patsubst ~/%,$(HOME)/%,$(PREFIX))"

dist: build ## Write this system's archives, and its .deb or app, into dist/ (ARCHES="amd64 arm64")
	ci/package dist $(ARCHES)

# The machines need cgo and a signature, so an app that is laid out on Linux has the window but no browser.
app: page ## Lay out dist/Porthole.app
ifeq ($(shell uname -s),Darwin)
	ci/build dist/darwin
	pane/app/lay-out dist/darwin dist/Porthole.app
	ci/sign dist/Porthole.app/Contents/MacOS/porthole dist/Porthole.app
else
	GOOS=darwin GOARCH=arm64 go build -o dist/darwin/ ./harness/cmd/porthole ./pane/cmd/porthole-pane
	GOARCH=arm64 go build -o dist/darwin/ ./images/cmd/porthole-guest
	pane/app/lay-out dist/darwin dist/Porthole.app
endif

contract: build ## Run the machine contract on the driver that porthole would use, or on PORTHOLE_DRIVER
	go test -c -tags contract -o bin/contract.test ./harness/internal/machine/drivers
	$(if $(filter Darwin,$(shell uname -s)),ci/sign bin/contract.test)
	bin/contract.test -test.v -test.run Contract -test.timeout 20m

cross: ## Check that the code compiles for macOS
	go run ./ci/darwintypes ./harness/... ./images/... ./pane/...
	GOOS=darwin GOARCH=arm64 CGO_ENABLED=0 go build $(COMMANDS)
	GOOS=darwin GOARCH=amd64 CGO_ENABLED=0 go build -o /dev/null ./pane/cmd/porthole-pane

test: ## Run the unit tests under the race detector
	CGO_ENABLED=1 go test -race $$(go list ./... | grep -v '^porthole/e2e/')

# Suites spend much of their time waiting, so two run at once, the longest first.
# The docs suite runs alone, since it builds into bin/.
LONG_SUITES := vm tools pane profile
PAIRED_SUITES = $(filter $(SUITES),$(LONG_SUITES)) $(filter-out docs $(LONG_SUITES),$(SUITES))
run-suites = $(if $(strip $1),go test -p 2 -count 1 -timeout 20m -v $(1:%=./e2e/%) $(if $(FOCUS),-ginkgo.focus "$$FOCUS"))

e2e: build $(foreach suite,$(filter apps bundlers,$(SUITES)),e2e/$(suite)/$(NPM_STAMP)) ## Run the end-to-end suites (SUITES="tools pane" FOCUS=regexp)
	$(call run-suites,$(PAIRED_SUITES))
	$(call run-suites,$(filter docs,$(SUITES)))

lint: $(NPM_STAMP) ## Run every linter
	ci/lint

vulnerabilities: ## Check the programs, and the Go that builds them, with govulncheck (VULNDB=URL)
	ci/tool golang.org/x/vuln/cmd/govulncheck@v1.11.0 $(if $(VULNDB),-db "$(VULNDB)") $(COMMANDS)

format: $(NPM_STAMP) ## Format Go, TypeScript, CSS and JSON
	ci/golangci-lint fmt
	node_modules/.bin/biome check --write

docs: ## Write docs/tools.md from the tools' declarations
	go run ./harness/cmd/toolref >docs/tools.md.new
	mv docs/tools.md.new docs/tools.md

docs-fresh: ## Fail if docs/tools.md is stale
	@go run ./harness/cmd/toolref | diff -u docs/tools.md - || { echo 'docs/tools.md is stale. Run make docs.'; exit 1; }

bench: build e2e/bench/$(NPM_STAMP) ## Measure speed and memory (PARTS=peers,pages ROUNDS=3)
	go run ./e2e/bench $(if $(PARTS),-parts $(PARTS)) $(if $(ROUNDS),-rounds $(ROUNDS))

bench-pane: build ## Measure the pane: from a key press to its pixel, and scrolling
	go test -count 1 -v -tags bench ./e2e/pane -ginkgo.label-filter bench

conformance: build ## Run the official MCP conformance suite and Inspector (needs Node.js 22, or micromamba)
	ci/with-new-node $(MAKE) --no-print-directory e2e/harness/$(NPM_STAMP)
	ci/with-new-node go test -count 1 -v -tags conformance ./e2e/harness -ginkgo.focus 'official MCP tools'

soak: build ## Run the long, seeded fault test (SEED=1 SCALE=0.05 WORKSPACES=8)
	go test -count 1 -timeout 90m -v -tags soak ./e2e/soak $(if $(SEED),-seed $(SEED)) $(if $(SCALE),-scale $(SCALE)) $(if $(WORKSPACES),-workspaces $(WORKSPACES))

clean: ## Remove what was built
	rm -rf bin dist screenshot.png pane/web/public/app.*

$(NPM_STAMP): package-lock.json
	npm ci --ignore-scripts

%/$(NPM_STAMP): %/package-lock.json
	npm ci --ignore-scripts --prefix $*
