.PHONY: lint typecheck test-race test-portable fuzz generate check-generated

GOLANGCI_VERSION := v2.15.0
GOLANGCI := $(TOOLS)/golangci-lint-$(GOLANGCI_VERSION)/golangci-lint
LINT_BIN := $(TOOLS)/lint/bin
MODULES = $(dir $(shell git ls-files '*go.mod' ':!*testdata*'))

$(GOLANGCI):
	GOBIN=$(dir $@) go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(GOLANGCI_VERSION)

$(TOOLS)/lint/.installed: make/check.mk
	python3 -m venv $(TOOLS)/lint
	$(LINT_BIN)/python -m pip install --quiet ruff==0.17.8 mypy==2.5.0 numpy==2.4.6
	touch $@

lint: $(GOLANGCI) $(TOOLS)/lint/.installed ## Lint all Go and Python, tests too
	set -e; for module in $(MODULES); do (cd $$module && $(GOLANGCI) run); done
	$(LINT_BIN)/ruff check .
	$(LINT_BIN)/ruff format --check .

typecheck: $(TOOLS)/lint/.installed ## Run go vet and mypy
	set -e; for module in $(MODULES); do go vet -C $$module ./...; done
	set -e; for folder in $(sort $(dir $(shell git ls-files '*.py'))); do $(LINT_BIN)/mypy $$folder; done

test-race: ## Run the tests under the race detector
	@QUARRY_OFFLINE=1 go test -race -short -timeout 30m $(PACKAGES)

test-portable: ## Test the library without assembly, and build for macOS on Arm
	QUARRY_OFFLINE=1 go test -tags purego ./algos/... ./data/...
	@GOOS=darwin GOARCH=arm64 go build $(PACKAGES)

FUZZTIME ?= 10s

# Left alone, Go may spend a minute shrinking one input, and fuzz nothing meanwhile.
fuzz: ## Run each fuzz target in turn (FUZZTIME=)
	set -e; git grep -o '^func Fuzz[A-Za-z0-9_]*' -- '*_test.go' | while IFS=': ' read -r file _ target; do \
		QUARRY_OFFLINE=1 go test -C "$${file%/*}" -run '^$$' -fuzz "^$$target\$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 100x; done

generate: ## Regenerate the vector kernels
	go generate ./...

check-generated: generate
	git diff --exit-code -- algos/internal/kernel data/internal/scan
