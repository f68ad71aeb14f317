.DEFAULT_GOAL := help
TOOLS := $(CURDIR)/.tools
# Stored results name their commit, even where GOFLAGS turns that off.
STAMP := -buildvcs=auto
# Each build configuration of Beam takes minutes to compile, so test-beam alone tests it.
PACKAGES = $(shell go list -find ./... | grep -v /harness/beam)

.PHONY: help build install test

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "  make %-16s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

build: ## Build bin/quarry
	CGO_ENABLED=0 go build $(STAMP) -o bin/quarry ./cmd/quarry

install: ## Install quarry into GOBIN
	CGO_ENABLED=0 go install $(STAMP) ./cmd/quarry

test: ## Run the tests, with no network
	@QUARRY_OFFLINE=1 go test $(PACKAGES)

include $(wildcard make/*.mk)
