# Needs Linux, Go, make and a C compiler. The rest is installed into the user's cache, without root.

PREFIX  ?= $(if $(filter 0,$(shell id -u)),/usr/local,$(HOME)/.local)
VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)
RELEASE  = quern-$(VERSION)-linux-$(shell PATH="$(PATH)" go env GOARCH)

# scripts/provide fills .build with links to the tools and C libraries. sudo drops Go's usual folder from PATH.
export PATH         := $(CURDIR)/.build/bin:$(PATH):/usr/local/go/bin
export CPATH        := $(CURDIR)/.build/include
export LIBRARY_PATH := $(CURDIR)/.build/lib
export PKG_CONFIG   := $(CURDIR)/scripts/pkg-config
# Property tests are repeatable; RAPID_SEED=0 tries new cases.
export RAPID_SEED   ?= 1
WITH_LIBS := LD_LIBRARY_PATH="$(LIBRARY_PATH)$${LD_LIBRARY_PATH:+:$$LD_LIBRARY_PATH}"

UI_SOURCES := $(shell find web/ui \( -name node_modules -o -name dist -o -name e2e -o -name test-results \) -prune -o -type f -print) internal/charting/theme.json
UI_MODULES := web/ui/node_modules/.package-lock.json
UI_BUNDLE  := web/ui/dist/index.html

# The concurrent core, which is tested under the race detector.
RACED := quern/internal/store quern/internal/worker quern/internal/lazy

.PHONY: help run build binary ui test test-go test-ui test-trino test-keycloak test-dbt test-mcp lint lint-go lint-python lint-ui lint-shell \
	bench soak generate install uninstall dist clean libs node linters

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / {printf "  make %-13s %s\n", $$1, $$2}' Makefile

run: binary ## Build, and serve the demo shop; ARGS="--addr HOST:PORT" adds flags
	@exec bin/quern serve --demo $(ARGS)

build: binary ## Build bin/quern and install its runtimes
	bin/quern setup

binary: libs ui
	@echo "Compiling Quern; the first time takes a few minutes"
	@go build -o bin/quern -ldflags "-w -X main.version=$(VERSION) -extldflags '$$(cat .build/ldflags)'" ./cmd/quern

ui: $(UI_BUNDLE)

$(UI_BUNDLE): $(UI_MODULES) $(UI_SOURCES) | node
	cd web/ui && npm run build

$(UI_MODULES): web/ui/package-lock.json | node
	cd web/ui && npm ci --no-audit --no-fund

libs node linters:
	@scripts/provide $@

test: lint test-go test-ui ## Run the linters and every test

test-go: build $(UI_MODULES)
	$(WITH_LIBS) go test -count=1 -timeout 15m $$(go list ./... | grep -vxF $(addprefix -e ,$(RACED)))
	$(WITH_LIBS) go test -count=1 -timeout 15m -race $(RACED)

test-ui: build $(UI_MODULES)
	@scripts/provide browser
	cd web/ui && npm run e2e

test-trino: libs ## Test against a real Trino server (a 1.4 GB download)
	$(WITH_LIBS) go test -tags trino -timeout 20m -run Trino ./sqlstep

test-keycloak: build $(UI_MODULES) ## Sign in through a real Keycloak (needs Java and Maven; a 176 MB download)
	@scripts/provide browser
	home=$$(scripts/keycloak) && cd web/ui && KEYCLOAK_HOME="$$home" npm run e2e -- keycloak

test-dbt: libs ## Compare imported metrics with MetricFlow's own numbers and speed
	$(WITH_LIBS) go run ./bench/dbt $(ARGS)

test-mcp: binary ## Run the general server scenarios of the MCP conformance suite
	$(WITH_LIBS) go test ./web -count=1 -run Conformance -v -tags conformance

lint: lint-go lint-python lint-ui lint-shell ## Run the linters

lint-go: libs linters
	golangci-lint run --allow-parallel-runners

lint-python: linters
	scripts/lint-python

lint-ui: $(UI_MODULES) | node
	cd web/ui && npm run check

lint-shell: linters
	shellcheck scripts/* .ci/run

bench: build ## Run the side-by-side benchmarks and print the ratios
	$(WITH_LIBS) go run ./bench $(ARGS)

soak: build ## Put 20,000 mixed runs through the server while its parts are killed
	$(WITH_LIBS) go test ./e2e -count=1 -run Soak -v -timeout 60m -soak 20000

generate: libs $(UI_MODULES) | node ## Regenerate the Go server and the UI's types from web/api
	go generate ./...
	cd web/ui && npm run generate

install: binary ## Install quern under PREFIX
	scripts/stage "$(DESTDIR)$(PREFIX)"
	@echo "Installed $(PREFIX)/bin/quern. Try: quern serve --demo"

uninstall: ## Remove what install added; data and cache stay
	rm -rf "$(DESTDIR)$(PREFIX)/bin/quern" "$(DESTDIR)$(PREFIX)/lib/quern" "$(DESTDIR)$(PREFIX)/share/doc/quern"

dist: binary ## Pack a release into dist/
	rm -rf dist/$(RELEASE)
	scripts/stage dist/$(RELEASE)
	tar -C dist --owner=0 --group=0 -czf dist/$(RELEASE).tar.gz $(RELEASE)
	rm -rf dist/$(RELEASE)
	cd dist && sha256sum $(RELEASE).tar.gz | tee $(RELEASE).tar.gz.sha256

clean: ## Remove what the build made
	rm -rf bin dist .build web/ui/node_modules web/ui/dist/assets web/ui/dist/chart-app.js $(UI_BUNDLE)
