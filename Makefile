# make build | test | sanitize | vet | lint | bench | install | dist | vulnerabilities

PREFIX ?= $(HOME)/.local
TOOLS := $(CURDIR)/.tools
GOLANGCI_VERSION := v2.15.0
GOVULNCHECK_VERSION := v1.10.0
GOLANGCI := $(TOOLS)/golangci-lint-$(GOLANGCI_VERSION)/golangci-lint

VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)
# `orangu init` pins pipelines to this commit of ORANGU_SOURCE, by default the remote named origin.
COMMIT = $(shell [ -e .git ] && git rev-parse HEAD)
STAMP := -X github.com/orangu/orangu/cmd/orangu/internal/cli
LDFLAGS = $(STAMP).version=$(VERSION) $(STAMP).commit=$(COMMIT) $(STAMP).repository=$(shell .ci/source '$(ORANGU_SOURCE)')
SYSTEM := $(shell go env GOOS)
PLATFORM := $(SYSTEM)-$(shell go env GOARCH)

# The engine is built for this processor, or with CPU=portable for all of its kind.
CPU ?= native
native_linux-amd64 := -march=native
native_darwin-amd64 := -march=native
native_linux-arm64 := -mcpu=native
portable_linux-amd64 := -march=x86-64-v3
portable_darwin-amd64 := -march=x86-64-v3
portable_linux-arm64 := -march=armv8.2-a+dotprod+fp16
CPU_FLAGS = $($(CPU)_$(PLATFORM))
# Go's build cache sees only the word "native", so the processor's features go into the flags too.
native_id = -DORANGU_NATIVE=$(shell $(CC) $(CPU_FLAGS) -dM -E -x c /dev/null | sort | cksum | cut -d' ' -f1)
OLLAMA = $(shell go mod download github.com/ollama/ollama && go list -m -f '{{.Dir}}' github.com/ollama/ollama)
GGML = $(OLLAMA)/ml/backend/ggml/ggml
# ggml's threads spin as they wait for each other, so one busy program can make a review of seconds take minutes.
# This turns each call of ggml_thread_cpu_relax() into sched_yield(). The macro also meets ggml's definition, whose
# argument is "void". Pasting that on names it sched_yieldvoid, so that it does not clash with the C library's function.
yielding_linux := -Dggml_thread_cpu_relax(arguments)=sched_yield\#\#arguments()
ENGINE = CGO_ENABLED=1 CGO_CFLAGS='-O3 -w $(CPU_FLAGS) $(yielding_$(SYSTEM))' CGO_CXXFLAGS='-O3 -w $(CPU_FLAGS)' \
	CGO_CPPFLAGS='-I$(OLLAMA)/llama/llama.cpp/include -I$(GGML)/include -I$(GGML)/src -DGGML_USE_CPU_REPACK -DNDEBUG $($(CPU)_id)'

# The tests with real models keep them here, and run against conda-forge's llama-server, Ollama, Gitea and act.
REAL := ORANGU_TEST_HOME='$(TOOLS)/home' GITHUB_SPECIFICATIONS='$(TOOLS)/github' PATH="$$PATH:$(TOOLS)/conda/bin:$(TOOLS)/ollama/bin:$(TOOLS)/runners/bin"
DIST := orangu-$(VERSION)-$(PLATFORM)

.PHONY: build back-end test sanitize vet lint vulnerabilities bench install dist checksums peers engine-env

# WITH_ENGINE=no leaves llama.cpp out, for a program that only talks to a server.
WITH_ENGINE ?= yes
build:
ifeq ($(WITH_ENGINE),no)
	CGO_ENABLED=1 go build -ldflags '$(LDFLAGS)' -o bin/orangu ./cmd/orangu
else
	@echo 'Building bin/orangu. The first build compiles llama.cpp and takes a few minutes.'
	@$(ENGINE) go build -tags llama -ldflags '$(LDFLAGS)' -o bin/orangu ./cmd/orangu
endif
ifdef GPU
	@$(MAKE) back-end
endif

# GPU=cuda or GPU=vulkan builds that back end of ollama's module, with CMake, into a folder beside the program.
# CUDA is built for this machine's cards, or for those in CUDA_ARCHITECTURES, such as "86;90".
CUDA_ARCHITECTURES ?= native
BACK_END_BUILD = $(TOOLS)/backends/$(GPU)
# A toolkit's libraries are often where the loader does not look.
CUDA_TOOLKIT = $(abspath $(dir $(shell command -v nvcc))..)
RPATH_cuda = ;$(CUDA_TOOLKIT)/lib64;$(CUDA_TOOLKIT)/lib
back-end:
	@case '$(GPU)' in \
		cuda) command -v nvcc >/dev/null || { echo 'GPU=cuda needs the CUDA toolkit, with nvcc on PATH.' >&2; exit 2; } ;; \
		vulkan) [ -n "$$VULKAN_SDK" ] || command -v glslc >/dev/null || { echo 'GPU=vulkan needs the Vulkan SDK; see docs/engine.md.' >&2; exit 2; } ;; \
		*) echo 'GPU must be cuda or vulkan.' >&2; exit 2 ;; \
	esac
	cmake -S '$(OLLAMA)' -B '$(BACK_END_BUILD)' --no-warn-unused-cli -DCMAKE_CUDA_ARCHITECTURES='$(CUDA_ARCHITECTURES)' \
		-DCMAKE_BUILD_WITH_INSTALL_RPATH=ON -DCMAKE_INSTALL_RPATH='$$ORIGIN$(RPATH_$(GPU))' -DCMAKE_INSTALL_RPATH_USE_LINK_PATH=ON
	cmake --build '$(BACK_END_BUILD)' --target 'ggml-$(GPU)' --parallel "$$(getconf _NPROCESSORS_ONLN)"
	mkdir -p 'bin/orangu-gpu/$(GPU)'
	cd '$(BACK_END_BUILD)/lib/ollama' && install -m 0644 'libggml-$(GPU).so' libggml-base.so.0 '$(CURDIR)/bin/orangu-gpu/$(GPU)'
	go list -m -f '{{.Version}}' github.com/ollama/ollama > 'bin/orangu-gpu/$(GPU)/version'

# The race detector makes each run of the program four times as slow. So of the tests that run it, only the journeys use
# the detector, and the others run in the build with the engine.
JOURNEYS := '^Test(Terminal)?Journeys$$'
test: export RAPID_SEED = 1
test: export RAPID_NOFAILFILE = 1
test: peers
	$(REAL) go test -race -timeout 30m $$(go list ./... | grep -v '/cmd/orangu$$')
	$(REAL) go test -race -timeout 30m -run $(JOURNEYS) ./cmd/orangu
	@echo 'Testing the engine, and the program with real models, servers and runners.'
	@$(ENGINE) go test -tags llama ./inference/llama/... ./inference/bundled ./inference/engine ./inference/models
	@$(ENGINE) $(REAL) go test -tags llama -timeout 40m -skip $(JOURNEYS) ./cmd/orangu

# This compiles llama.cpp once more, and runs the engine's tests under AddressSanitizer.
sanitize:
	@$(subst -O3,-O1,$(ENGINE)) LSAN_OPTIONS='suppressions=$(CURDIR)/inference/llama/known-leaks.txt' \
		go test -asan -tags llama -timeout 60m ./inference/llama/... ./inference/bundled ./inference/engine ./inference/models

vet:
	go vet ./...
	@$(ENGINE) go vet -tags llama ./...

lint: $(GOLANGCI)
	@$(ENGINE) $(GOLANGCI) run --build-tags llama ./...

vulnerabilities:
	@$(ENGINE) go run golang.org/x/vuln/cmd/govulncheck@$(GOVULNCHECK_VERSION) -tags llama ./...

BENCH ?= .
bench: SHELL = bash
bench: .SHELLFLAGS = -o pipefail -c
bench: peers
	@$(ENGINE) $(REAL) go test -tags llama -p 1 -timeout 2h -run '^$$' -bench '$(BENCH)' -benchtime 1x ./... | grep -v -E '^(\?|ok|PASS)'

install: build
	install -d '$(DESTDIR)$(PREFIX)/bin'
	install -m 0755 bin/orangu '$(DESTDIR)$(PREFIX)/bin/orangu'
ifdef GPU
	install -d '$(DESTDIR)$(PREFIX)/bin/orangu-gpu/$(GPU)'
	install -m 0644 bin/orangu-gpu/$(GPU)/* '$(DESTDIR)$(PREFIX)/bin/orangu-gpu/$(GPU)'
endif

# An archive for this system and, where dpkg-deb is installed, a Debian package.
dist: CPU = portable
# Without this, the program does not start on a macOS older than the one that built it.
dist: export MACOSX_DEPLOYMENT_TARGET = 14.0
dist:
	mkdir -p 'dist/$(DIST)'
	@$(ENGINE) go build -tags llama -trimpath -ldflags '-s -w $(LDFLAGS)' -o 'dist/$(DIST)/orangu' ./cmd/orangu
	cp -R LICENSE README.md CHANGELOG.md docs schemas/*.json 'dist/$(DIST)'
	@$(ENGINE) .ci/licences > 'dist/$(DIST)/THIRD-PARTY-LICENSES'
	tar -C dist -czf 'dist/$(DIST).tar.gz' '$(DIST)'
	if command -v dpkg-deb >/dev/null; then .ci/deb 'dist/$(DIST)' '$(VERSION)' 'dist/$(DIST).deb'; fi
	rm -r 'dist/$(DIST)'
	@$(MAKE) -s checksums VERSION='$(VERSION)'

checksums:
	cd dist && shasum -a 256 'orangu-$(VERSION)'-* > checksums.txt

MAVEN_PEERS := review/execute/runners/maven/testdata/installed
JAVASCRIPT_PEERS := review/execute/nodejs/nodejstest/testdata/checkout

# What the tests check orangu against. A test that lacks one of these says so, and fails in CI.
peers:
	@if command -v python3 >/dev/null && [ ! -x '$(TOOLS)/python/bin/pytest' ]; then \
		python3 -m venv '$(TOOLS)/python' && \
		'$(TOOLS)/python/bin/pip' install -q -r review/execute/runners/python/testdata/requirements.txt; fi
	@if command -v npm >/dev/null && ! cmp -s $(JAVASCRIPT_PEERS)/package.json '$(TOOLS)/javascript/installed'; then \
		mkdir -p '$(TOOLS)/javascript' && cp -R $(JAVASCRIPT_PEERS)/. '$(TOOLS)/javascript' && cd '$(TOOLS)/javascript' && \
		npm install -s --no-audit --no-fund --ignore-scripts && cp package.json installed; fi
	@if command -v mvn >/dev/null && ! cmp -s $(MAVEN_PEERS)/pom.xml '$(TOOLS)/maven/done'; then \
		mkdir -p '$(TOOLS)/maven' && cp -R $(MAVEN_PEERS) '$(TOOLS)/maven' && \
		mvn -B -q -f '$(TOOLS)/maven/installed' -Dmaven.repo.local='$(TOOLS)/maven/repository' install && \
		cp $(MAVEN_PEERS)/pom.xml '$(TOOLS)/maven/done'; fi
	@if command -v micromamba >/dev/null && [ ! -x '$(TOOLS)/conda/bin/llama-server' ]; then \
		micromamba create -y -q -p '$(TOOLS)/conda' -c conda-forge 'llama.cpp=*=cpu*' actionlint; fi
	@if command -v micromamba >/dev/null && [ ! -x '$(TOOLS)/ollama/bin/ollama' ]; then \
		micromamba create -y -q -p '$(TOOLS)/ollama' -c conda-forge 'ollama=*=cpu*'; fi
	@if command -v micromamba >/dev/null && [ ! -x '$(TOOLS)/runners/bin/gitlab-ci-local' ]; then \
		micromamba create -y -q -p '$(TOOLS)/runners' -c conda-forge act=0.2.87 gitea=1.25.5 nodejs=22 rsync && \
		PATH='$(TOOLS)/runners/bin':"$$PATH" npm install -s -g --prefix '$(TOOLS)/runners' --no-audit --no-fund --ignore-scripts \
			gitlab-ci-local@4.75.1; fi
	@if command -v npm >/dev/null && [ ! -f '$(TOOLS)/github/schema.graphql' ]; then \
		mkdir -p '$(TOOLS)/github' && cd '$(TOOLS)/github' && \
		tar --strip-components=1 -xzf "$$(npm pack -s @octokit/openapi@24.0.0)" package/generated/api.github.com.json && \
		tar --strip-components=1 -xzf "$$(npm pack -s @octokit/graphql-schema@16.0.0)" package/schema.graphql && rm *.tgz; fi

# eval "$(make -s engine-env)" lets plain go commands take -tags llama.
engine-env:
	@echo "export $(ENGINE)"

$(GOLANGCI):
	GOBIN=$(@D) go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(GOLANGCI_VERSION)
