# Every target installs what it needs under $(LAKEPACT_HOME), which checkouts share.
LAKEPACT_HOME ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/lakepact
PRESET ?= release

env_id := $(firstword $(shell cat environment.yml scripts/setup-env | cksum))
export LAKEPACT_HOME
export LAKEPACT_ENV := $(LAKEPACT_HOME)/env-$(env_id)
export PATH := $(LAKEPACT_ENV)/bin:$(PATH)
# One for each environment, since the cache cannot tell that a compiler has other system headers.
export CCACHE_DIR ?= $(LAKEPACT_ENV)-ccache
export CCACHE_BASEDIR := $(CURDIR)
export CCACHE_NOHASHDIR := true
export CCACHE_SLOPPINESS := pch_defines,time_macros
export AWS_EC2_METADATA_DISABLED := true
# No test or benchmark tells the developer's own lineage server or chat of its runs.
export OPENLINEAGE_DISABLED := true
unexport LAKEPACT_WEBHOOK_URL
export SPARK_LOCAL_IP := 127.0.0.1

build_dir := $(if $(filter release,$(PRESET)),build,build-$(PRESET))
export LAKEPACT_BIN := $(CURDIR)/$(build_dir)/bin/lakepact
bin := $(LAKEPACT_ENV)/bin
test_python = $$(scripts/python-env tests/requirements.txt python/lakepact-runtime.pth)
bundled := lakepact lakepact-engine lakepact-host
vscode_npm = $(bin)/npm --prefix editors/vscode --no-update-notifier run --silent

.PHONY: docs reference
.PHONY: prefix install wheel archive package test-packages safety stored-tables
.PHONY: help env configure build drivers vsix lint-vscode demo test sanitize tsan fuzz interop bench lint format clean

help: ## List the targets
	@sed -n 's/^\([a-z-]*\):.*## /\1\t/p' Makefile | expand -t 15

env: ## Install the compiler and the libraries
	@scripts/setup-env

prefix: env ## Print where they are
	@echo $(LAKEPACT_ENV)

configure: env
	@test -f $(build_dir)/build.ninja -a "$$(cat $(build_dir)/env-id 2>/dev/null)" = $(env_id) || \
	  { $(bin)/cmake --fresh --preset $(PRESET) --log-level=WARNING && echo $(env_id) > $(build_dir)/env-id; }
	@scripts/note-edited $(build_dir)/edited.txt

build: configure ## Build build/bin/lakepact and build/bin/python (TARGETS= names other CMake targets)
	@$(bin)/cmake --build $(build_dir) --target $(or $(TARGETS),lakepact lakepact-engine lakepact-python) $(if $(JOBS),-j $(JOBS))

drivers: build ## Build the programs in tests/drivers, which call the public library
	@$(bin)/cmake --build $(build_dir) --target drivers $(if $(JOBS),-j $(JOBS))

vsix: env ## Pack the VS Code extension as build/lakepact.vsix
	@scripts/node-modules editors/vscode
	@mkdir -p $(build_dir)
	$(vscode_npm) package -- --out "$(CURDIR)/$(build_dir)/lakepact.vsix"

demo: ## Build the command alone, and run the example contract into build/demo
	@$(MAKE) --no-print-directory build TARGETS="lakepact lakepact-engine"
	@rm -rf $(build_dir)/demo
	$(build_dir)/bin/lakepact run --contract examples/orders/orders.odcs.yaml \
	  --source examples/orders/orders.csv --warehouse $(build_dir)/demo

test: configure ## Run the tests that need no JVM or server
	@$(bin)/cmake --build $(build_dir) $(if $(JOBS),-j $(JOBS))
	$(bin)/ctest --test-dir $(build_dir) --output-on-failure -j 2
	$(test_python) -m pytest -q -n $(or $(JOBS),auto) tests/cli \
	  $(if $(filter release,$(PRESET)),tests/python tests/safety)

safety: configure ## Run every case of the fault, kill and race tests
	@$(bin)/cmake --build $(build_dir) --target lakepact lakepact-engine safety-shim $(if $(JOBS),-j $(JOBS))
	LAKEPACT_SAFETY=full $(test_python) -m pytest -q -n $(or $(JOBS),auto) tests/safety

stored-tables: configure ## Write the archive of each new recipe in tests/safety/stored
	@$(bin)/cmake --build $(build_dir) --target lakepact lakepact-engine safety-shim $(if $(JOBS),-j $(JOBS))
	$(test_python) -m tests.safety.stored_tables

install: build ## Install the command, the C++ library and the Python package under PREFIX=
	@$(bin)/cmake --build $(build_dir) --target lakepact-library lakepact-python $(if $(JOBS),-j $(JOBS))
	@$(bin)/cmake --install $(build_dir) --prefix $(or $(PREFIX),$(error give PREFIX=FOLDER))

wheel: configure ## Build wheels that hold every library into dist/
	@headers=$$($(bin)/python -m bundle python311-headers) && \
	  { grep -qF "=$$headers" $(build_dir)/CMakeCache.txt || \
	    $(bin)/cmake $(build_dir) --log-level=WARNING -DLAKEPACT_PYTHON311_HEADERS="$$headers"; }
	@$(MAKE) --no-print-directory build \
	  TARGETS="$(bundled) lakepact-launcher lakepact-python lakepact-python311"
	@$(bin)/python -m bundle wheel --build $(build_dir)

archive: ## Pack the command and its libraries as a tarball in dist/
	@$(MAKE) --no-print-directory build TARGETS="$(bundled)"
	@$(bin)/python -m bundle archive --build $(build_dir)

package: env ## Build the conda package into dist/
	$(bin)/python -m recipe.build

test-packages: wheel archive ## Install each kind of package elsewhere, and use it
	$(test_python) -m pytest -q tests/packages

sanitize: export ASAN_OPTIONS := handle_sigill=1
sanitize: ## Run the same tests under AddressSanitizer and UBSan
	$(MAKE) test PRESET=sanitize

tsan: export LAKEPACT_BIN := $(CURDIR)/build-tsan/bin/lakepact
tsan: export TSAN_OPTIONS := halt_on_error=1 suppressions="$(CURDIR)/tests/tsan/libraries.supp"
# ThreadSanitizer cannot tell when Arrow's own allocator reuses memory.
tsan: export ARROW_DEFAULT_MEMORY_POOL := system
tsan: ## Run the threaded paths under ThreadSanitizer
	@$(MAKE) --no-print-directory build PRESET=tsan TARGETS="lakepact lakepact-engine"
	$(test_python) -m pytest -q -n $(or $(JOBS),auto) tests/cli/test_threads.py
	$(test_python) -m pytest -q tests/interop/test_store_faults.py --peers minio -k "large or upload"

fuzz: build ## Fuzz each parser briefly (FUZZ= selects one, FUZZ_SECONDS= searches)
	@$(MAKE) --no-print-directory build PRESET=fuzz TARGETS=fuzzers
	LAKEPACT_FUZZ_SECONDS=$(FUZZ_SECONDS) $(test_python) -m pytest -q -rP -n $(or $(JOBS),auto) tests/fuzz \
	  $(if $(FUZZ),-k $(FUZZ))

interop: drivers vsix ## Test against the real peers (PEERS= selects some)
	$(test_python) -m pytest -q tests/interop $(if $(PEERS),--peers "$(PEERS)")

bench: drivers ## Run the benchmarks (BENCH= selects some)
	$(test_python) -m bench $(BENCH)

docs: env ## Build the manual as a site in build/site
	$$(scripts/python-env scripts/docs-requirements.txt) -m mkdocs build
	@echo "To read it with search: python3 -m http.server --bind 127.0.0.1 --directory build/site"

reference: ## Write the manual's pages of commands and codes from the program
	@$(MAKE) --no-print-directory build TARGETS="lakepact lakepact-engine"
	$(bin)/python scripts/reference.py $(LAKEPACT_BIN)

lint: lint-vscode ## Check formatting, lint and types
	@$(MAKE) --no-print-directory build PRESET=lint TARGETS=build.ninja > /dev/null
	scripts/cxx-files | xargs $(bin)/clang-format --dry-run --Werror
	$(bin)/ruff check --quiet .
	$(bin)/ruff format --quiet --check .
	$(bin)/mypy --python-executable $(test_python)
	$(bin)/python scripts/private_names.py build-lint
	$(bin)/python scripts/tidy.py build-lint $(FILES)

lint-vscode: env
	@scripts/node-modules editors/vscode
	$(vscode_npm) lint

format: env ## Rewrite the sources in the house format
	scripts/cxx-files | xargs $(bin)/clang-format -i
	$(bin)/ruff format --quiet .

clean: ## Remove the build folders
	rm -rf build build-* dist
