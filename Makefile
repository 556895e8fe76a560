# A thin front to CMake. Each target first installs the packages that it needs; SETUP=true leaves that to you.
#
#   make                   namcc, nam-info and libnam, in build/bin and build/lib
#   make install           PREFIX=/usr/local says where
#   make deb               a Debian package, in build
#   make demo              draws build/raymarch.png
#   make orbit             shows the same scene in a window
#   make chat              talks with a small language model, which it downloads; MODEL=folder takes your own
#   make test              ONLY=regex picks tests; SLOW=1 adds the slow ones, and installs GLFW, Xvfb, MPI and qemu
#   make bench             ONLY='gemv triad *_fast' picks kernels of the suite and other workloads; 'omp_*', OpenMP's
#   make bench-chat        the language model against PyTorch on a GPU, or llama.cpp on the CPU; needs micromamba there
#   make bench-python      the Python package against Numba, Taichi and Warp, on the CPU; ONLY='saxpy heat'
#   make compile-times     namcc against nvcc
#   make csmith            SEEDS=1-2000 picks programs; KEEP=folder leaves them there, built, for another machine
#   make fuzz              DURATION=60 seconds for each target; ONLY=calls.cpu picks some
#   make mesa              compiles the nams of bench and examples with Mesa's drivers; DRIVERS='nvk radv:gfx1201'
#   make lint              ONLY=src/runtime picks files
#   make clean
#
# LLVM=22 builds with that version. The default is 19, unless only 22 is installed.
BUILD ?= build
JOBS ?= $(shell nproc)
SETUP ?= scripts/setup.sh
CMAKE_FLAGS ?=
PREFIX ?= /usr/local
SEEDS ?= 1-100
DURATION ?= 60
DRIVERS ?= radv nvk turnip honeykrisp $(if $(filter x86_64,$(shell uname -m)),anv:tgl anv:dg2 anv:lnl)

configure = CMAKE_GENERATOR="$${CMAKE_GENERATOR:-$$(command -v ninja >/dev/null && echo Ninja || echo Unix Makefiles)}" \
            cmake -S . -B $(BUILD) --log-level=NOTICE $(if $(LLVM),-DNAM_LLVM_CONFIG=llvm-config-$(LLVM)) \
                  $(CMAKE_FLAGS)
build = cmake --build $(BUILD) --parallel $(JOBS)
namcc = $(BUILD)/bin/namcc

.PHONY: all install deb with-tests demo orbit chat test bench bench-chat bench-python \
        compile-times csmith fuzz mesa lint clean
.NOTPARALLEL:

all:
	@$(SETUP) build
	@$(configure) $(if $(wildcard $(BUILD)/CMakeCache.txt),,-DNAM_BUILD_TESTS=OFF)
	@$(build) --target nam_product

# The environment keeps a path from the shell's quoting. A leading ~ is expanded, as a shell would have.
from_home = $(if $(filter ~ ~/%,$(firstword $1)),$(HOME)$(patsubst ~%,%,$1),$1)

install: export prefix = $(call from_home,$(PREFIX))
install: all
	@cmake --install $(BUILD) --prefix "$$prefix"

deb: all
	@$(SETUP) deb
	@cpack --config $(BUILD)/CPackConfig.cmake -B $(BUILD)

with-tests:
	@$(SETUP) build demo chat python test $(if $(SLOW),deb window extras)
	@$(if $(SLOW),$(SETUP) aarch64 mesa)
	@$(configure) -DNAM_BUILD_TESTS=ON

demo: all
	@$(SETUP) demo
	$(namcc) -O2 examples/raymarch/raymarch.c -o $(BUILD)/raymarch -lm
	$(BUILD)/raymarch $(BUILD)/raymarch.png

orbit: all
	@$(SETUP) demo window
	$(namcc) -O2 examples/raymarch/orbit.c -o $(BUILD)/orbit -lglfw
	$(BUILD)/orbit

chat: export folder = $(if $(MODEL),$(call from_home,$(MODEL)),$(BUILD)/SmolLM2-135M-Instruct)
chat: all
	@$(SETUP) chat
	$(namcc) -O2 examples/chat/*.c -o $(BUILD)/chat $$(pkg-config --cflags --libs glib-2.0 jansson)
	@$(if $(MODEL),,scripts/download-model.sh $(BUILD))
	@$(BUILD)/chat "$$folder"

test: with-tests
	@$(build)
	@ctest --test-dir $(BUILD) --parallel $(JOBS) --output-on-failure --no-tests=error \
	       $(if $(SLOW),,-LE slow) $(if $(ONLY),-R '$(ONLY)')

bench: with-tests
	@$(SETUP) bench
	@$(build) --target suite suite_peers bench bench_peers bench_scale openmp openmp_peers matmul_bench
	@set -f; bench/run.sh $(BUILD)/bench/bin $(ONLY)

bench-chat: with-tests
	@$(build) --target example_chat
	@bench/decoding/run.sh $(BUILD) $(BUILD)/examples/chat

bench-python: with-tests
	@$(build) --target nam_python
	@scripts/python-tools.sh $(BUILD)/python-peers bench/python/requirements.txt
	@PYTHONPATH=$(BUILD)/python $(BUILD)/python-peers/bin/python bench/python/run.py $(ONLY)

compile-times: all
	@$(SETUP) bench
	@bench/compile-times.sh $(namcc) $(ONLY)

csmith: all
	@$(SETUP) demo test
	@tests/csmith/sweep.sh -j $(JOBS) $(if $(KEEP),-k '$(KEEP)') $(namcc) $(BUILD)/csmith $(SEEDS)

fuzz: with-tests
	@$(SETUP) fuzz
	@$(build) --target fuzzers
	@tests/fuzz/run.sh $(BUILD)/tests/fuzz $(DURATION) $(ONLY)

mesa: with-tests
	@$(SETUP) mesa $(if $(filter anv%,$(DRIVERS)),anv)
	@$(build) --target nam_compilers
	@status=0; for driver in $(DRIVERS); do \
	     xargs -d '\n' -a $(BUILD)/tests/portability/programs.txt \
	           tests/portability/mesa.sh $(BUILD)/mesa $$driver || status=1; \
	 done; exit $$status

lint: SLOW = 1 # it reads every source, so it needs every header
lint: with-tests
	@$(SETUP) lint
	@scripts/lint.sh $(BUILD) $(ONLY)

clean:
	rm -rf $(BUILD)
