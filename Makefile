# The front door. CMake does the building; docs/building.md describes each target.

BUILD ?= build
PREFIX ?= /usr/local
JOBS ?= $(shell nproc)
CMAKE_FLAGS ?=
PACKAGE_BUILD ?= $(BUILD)-package

MAKEFLAGS += --no-print-directory
.PHONY: all configure setup run test bench sdk package install lint format clean
# Prerequisites below are steps in order. The build itself is parallel.
.NOTPARALLEL:

all: configure
	cmake --build "$(BUILD)" --parallel $(JOBS)

# The variable, unlike -G, leaves an existing build folder its own generator.
configure:
	$(if $(shell command -v ninja),CMAKE_GENERATOR=Ninja) cmake -S . -B "$(BUILD)" $(CMAKE_FLAGS)

setup:
	@scripts/install-packages

run: setup
	@scripts/run-check --fetch-headers
	@$(MAKE) all
	@scripts/run-check "$(BUILD)/gpuvet"

test: setup all
	ctest --test-dir "$(BUILD)" --output-on-failure --no-tests=error -j $(JOBS)

bench: setup all
	bench/all.py $(if $(PEERS),--peers "$(PEERS)") "$(BUILD)" $(PARTS)

sdk: setup
	@scripts/fetch-sdk

# On CUDA 12 where it can be had, since its runtime works with older drivers than 13's.
package:
	@scripts/install-packages dpkg-dev file
	@[ -e sdk/cuda-12/EULA.txt ] || scripts/fetch-sdk cuda-12 || echo "Going on without CUDA 12."
	@scripts/fetch-sdk || echo "Going on without those headers."
	@$(MAKE) all BUILD="$(PACKAGE_BUILD)" CMAKE_FLAGS="-DBUILD_TESTING=OFF \
		-DGPUVET_CUDA_ROOT=$$([ ! -d sdk/cuda-12 ] || echo sdk/cuda-12) $(CMAKE_FLAGS)"
	cmake --build "$(PACKAGE_BUILD)" --target package

install: all
	cmake --install "$(BUILD)" --prefix "$(PREFIX)"

lint: configure
	scripts/lint "$(BUILD)"

format:
	scripts/format

# The tests keep a mistaken BUILD from removing anything but a build folder.
clean:
	if [ -f "$(BUILD)/CMakeCache.txt" ] && [ ! -f "$(BUILD)/CMakeLists.txt" ]; then rm -rf "$(BUILD)"; fi
