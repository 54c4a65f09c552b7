# A thin front for the CMake presets. CMAKE_OPTIONS goes to the configure step, and CUDA=OFF builds without CUDA.
PYTHON ?= $(firstword $(wildcard /usr/bin/python3) python3)
JOBS ?= $(shell nproc)
CUDA ?= AUTO
PREFIX ?= /usr/local
CONDA ?= micromamba
CONDA_TESTS ?= tests/cli/test_commands.py tests/engine/comm tests/packaging/test_manual.py tests/solvers/global_gk/test_output.py \
	tests/solvers/global_gk/test_same_bits.py tests/run/test_clusters.py tests/run/test_faults.py tests/run/test_resume.py

.PHONY: build install package wheel demo test test-gpu test-races test-memory test-faults test-install test-conda test-slurm \
	test-wheel test-pip fuzz lint validate bench gpu-budget gpu-check gpu-bundle clean
.NOTPARALLEL:

# $(call compile,PRESET,TARGET,OPTIONS)
compile = cmake --preset $(1) --log-level=WARNING $(if $(filter release package,$(1)),-DTACIT_CUDA=$(CUDA)) $(3) $(CMAKE_OPTIONS) \
	&& cmake --build --preset $(1) -j $(JOBS) --target $(2)

build:
	@scripts/install-packages build
	$(call compile,release,tacit tacit_preload tacit_tridiagonal_shared)

install: build
	cmake --install build/release --prefix "$(PREFIX)"

package:
	@scripts/install-packages build package
	$(call compile,package,package)

wheel: export PATH := $(CURDIR)/build/wheel-env/bin:$(PATH)
wheel: build/wheel-env/ready
	@scripts/install-packages build
	rm -rf build/dist build/wheel/plain
	CUDAARCHS='80-real;90' CMAKE_BUILD_PARALLEL_LEVEL=$(JOBS) \
		CMAKE_ARGS='-DTACIT_BUNDLE=ON -DTACIT_ARCH=x86-64-v3 -DTACIT_CUDA=$(CUDA) $(CMAKE_OPTIONS)' \
		pip wheel . --no-deps --wheel-dir build/wheel/plain --config-settings build-dir=build/wheel
	PYTHONPATH=. python packaging/wheel/bundle.py build/wheel/plain/*.whl build/dist

# Without a GPU, the demo does not wait for the CUDA code to compile.
demo: CUDA = $(shell nvidia-smi -L >/dev/null 2>&1 && echo AUTO || echo OFF)
demo:
	@scripts/install-packages build
	$(call compile,release,tacit)
	@scripts/demo

test: .venv/ready build/pyro-env/ready
	@scripts/install-packages build test browser
	$(call compile,release,all,-DTACIT_TESTS=ON)
	ctest --preset release
	.venv/bin/pytest -q --numprocesses 2 --dist worksteal
	build/pyro-env/bin/pytest -q tests/python/pyro

test-gpu: .venv/ready
	@scripts/install-packages build test
	$(call compile,release,tacit tacit_emulated tacit_heat_emulated gpu_tests mpi_tests step_tests emulator_tests meter_tests tests/tridiagonal/all,-DTACIT_TESTS=ON)
	ctest --preset release -L gpu
	.venv/bin/pytest -q tests/gpu tests/engine

test-faults: build .venv/ready
	TACIT_KILLS=250 TACIT_SEQUENCES=40 .venv/bin/pytest -q -s tests/run/test_faults.py tests/run/test_kills.py \
		tests/run/test_sequences.py

test-install: build .venv/ready
	TACIT_BUILD_ALONE=1 .venv/bin/pytest -q tests/packaging

test-wheel: wheel .venv/ready
	@scripts/install-packages bare-root
	TACIT_INSTALLS=wheel .venv/bin/pytest -q tests/packaging/test_pip.py

test-pip: .venv/ready
	@scripts/install-packages build
	TACIT_INSTALLS='folder git' CMAKE_BUILD_PARALLEL_LEVEL=$(JOBS) CMAKE_ARGS='-DTACIT_CUDA=$(CUDA) $(CMAKE_OPTIONS)' \
		.venv/bin/pytest -q tests/packaging/test_pip.py

test-slurm: build
	scripts/slurm-check build/release/bin/tacit

# Unless it is throttled, MPICH spins on cores that the ranks of a test have to share.
test-conda: export MPIR_CVAR_CH4_PROGRESS_THROTTLE = 1
test-conda: export MPIR_CVAR_CH4_PROGRESS_THROTTLE_NO_PROGRESS_COUNT = 64
test-conda: .venv/ready build/conda-env/ready
	$(CONDA) run --prefix $(CURDIR)/build/conda-env sh -c '$(call compile,conda,all) && ctest --preset conda \
		&& TACIT=$(CURDIR)/build/conda/bin/tacit .venv/bin/pytest -q $(CONDA_TESTS)'

gpu-check: build
	@scripts/install-packages test
	$(call compile,release,tridiagonal_gpu_tests tridiagonal_gpu_bench,-DTACIT_TESTS=ON)
	scripts/gpu-check --programs build/release/bin $(WHAT)

gpu-bundle:
	@scripts/install-packages build test
	$(call compile,portable,tacit tridiagonal_gpu_tests tridiagonal_gpu_bench)
	scripts/gpu-bundle build/portable/bin build/gpu-bundle

gpu-budget: .venv/ready
	@scripts/install-packages build test
	$(call compile,release,tacit tacit_metered,-DTACIT_TESTS=ON)
	.venv/bin/python -m tests.emulator.budget $(WHAT)

test-races:
	@scripts/install-packages build test
	$(call compile,tsan,engine_tests,-DTACIT_TESTS=ON)
	ctest --preset tsan -R engine

test-memory: .venv/ready
	@scripts/install-packages build test
	$(call compile,asan,tacit engine_tests unit_tests geometry_tests,-DTACIT_TESTS=ON)
	ctest --preset asan -R 'engine|unit|geometry'
	ASAN_OPTIONS=detect_leaks=0 TACIT=$(CURDIR)/build/asan/bin/tacit .venv/bin/pytest -q tests/solvers/*/test_same_bits.py \
		tests/solvers/lbm/test_meshes.py tests/solvers/lbm/test_refinement.py tests/run/test_resume.py \
		-k 'not (order_of_tasks or depth_is_tuned or sheds_vortices)'

fuzz:
	@scripts/install-packages build test
	$(call compile,asan,fuzz_readers,-DTACIT_TESTS=ON)
	build/asan/bin/fuzz_readers $(FUZZ_SECONDS)

lint: .venv/ready
	@scripts/install-packages build test lint
	cmake --preset lint --log-level=WARNING
	scripts/lint

validate: build .venv/ready
	@scripts/install-packages validate
	.venv/bin/python -m validation $(WHAT)

bench: build .venv/ready
	@scripts/install-packages bench
	.venv/bin/pip install --quiet -r benchmarks/requirements.txt
	$(call compile,release,bandwidth global_overlap lane_fft tridiagonal_bench voxels)
	.venv/bin/python -m benchmarks $(WHAT)

clean:
	rm -rf build

build/conda-env/ready: packaging/conda.yml
	$(CONDA) env create --yes --quiet --prefix $(CURDIR)/build/conda-env --file $<
	@touch $@

build/wheel-env/ready: packaging/wheel/requirements.txt
	@scripts/install-packages wheel
	$(PYTHON) -m venv build/wheel-env
	build/wheel-env/bin/pip install --quiet -r $<
	@touch $@

# The package is installed without its program, since the tests use that of build/release.
.venv/ready: scripts/requirements.txt
build/pyro-env/ready: scripts/requirements-pyro.txt
.venv/ready build/pyro-env/ready: pyproject.toml
	@scripts/install-packages test
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/pip install --quiet -r $(filter %.txt,$^)
	$(@D)/bin/pip install --quiet --editable . --config-settings wheel.cmake=false --config-settings editable.mode=inplace
	@touch $@
