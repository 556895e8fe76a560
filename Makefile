# A thin front to CMake. Each target first installs the packages that it needs; SETUP=true leaves that to you.
#
#   make                   namcc and libnam, in build/bin and build/lib
#   make demo              draws build/raymarch.png
#   make test              ONLY=regex picks tests
#   make bench             ONLY='triad *_fast' picks workloads
#   make compile-times     namcc against nvcc
#   make csmith            SEEDS=1-2000 picks programs; KEEP=folder leaves them there, built, for another machine
#   make lint              ONLY=src/runtime picks files
#   make clean
BUILD ?= build
JOBS ?= $(shell nproc)
SETUP ?= scripts/setup.sh
CMAKE_FLAGS ?=
SEEDS ?= 1-100

configure = CMAKE_GENERATOR="$${CMAKE_GENERATOR:-$$(command -v ninja >/dev/null && echo Ninja || echo Unix Makefiles)}" \
            cmake -S . -B $(BUILD) --log-level=NOTICE $(CMAKE_FLAGS)
build = cmake --build $(BUILD) --parallel $(JOBS)
namcc = $(BUILD)/bin/namcc

.PHONY: all with-tests demo test bench compile-times csmith lint clean
.NOTPARALLEL:

all:
	@$(SETUP) build
	@$(configure) $(if $(wildcard $(BUILD)/CMakeCache.txt),,-DNAM_BUILD_TESTS=OFF)
	@$(build) --target namcc nam_device_library nam nam_shared

with-tests:
	@$(SETUP) build demo test
	@$(configure) -DNAM_BUILD_TESTS=ON

demo: all
	@$(SETUP) demo
	$(namcc) -O2 examples/raymarch/raymarch.c -o $(BUILD)/raymarch -lm
	$(BUILD)/raymarch $(BUILD)/raymarch.png

test: with-tests
	@$(build)
	@ctest --test-dir $(BUILD) --parallel $(JOBS) --output-on-failure --no-tests=error $(if $(ONLY),-R '$(ONLY)')

bench: with-tests
	@$(build) --target bench bench_peers
	@set -f; $(BUILD)/bench/bin/bench $(ONLY)

compile-times: all
	@bench/compile-times.sh $(namcc) $(ONLY)

csmith: all
	@$(SETUP) demo test
	@tests/csmith/sweep.sh -j $(JOBS) $(if $(KEEP),-k '$(KEEP)') $(namcc) $(BUILD)/csmith $(SEEDS)

lint: with-tests
	@$(SETUP) lint
	@scripts/lint.sh $(BUILD) $(ONLY)

clean:
	rm -rf $(BUILD)
