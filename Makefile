# make build | test | lint | bench | install

PREFIX ?= $(HOME)/.local
TOOLS := $(CURDIR)/.tools
GOLANGCI_VERSION := v2.15.0
GOLANGCI := $(TOOLS)/golangci-lint-$(GOLANGCI_VERSION)/golangci-lint

VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)
LDFLAGS := -X github.com/orangu/orangu/internal/cli.version=$(VERSION)

.PHONY: build test vet lint bench install

build:
	go build -ldflags '$(LDFLAGS)' -o bin/orangu ./cmd/orangu

test:
	RAPID_SEED=1 RAPID_NOFAILFILE=1 go test -race ./...

vet:
	go vet ./...

lint: $(GOLANGCI)
	$(GOLANGCI) run ./...

bench:
	go test -run '^$$' -bench . -benchtime 1x ./...

install: build
	install -d '$(DESTDIR)$(PREFIX)/bin'
	install -m 0755 bin/orangu '$(DESTDIR)$(PREFIX)/bin/orangu'

$(GOLANGCI):
	GOBIN=$(@D) go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(GOLANGCI_VERSION)
