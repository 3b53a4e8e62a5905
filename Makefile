PYTHON ?= python3
BIN := .venv/bin
# A sourced ROS would put its own packages and pytest plugins ahead of the locked ones.
unexport PYTHONPATH AMENT_PREFIX_PATH CMAKE_PREFIX_PATH LD_LIBRARY_PATH _ROS_WHEELS_BOOTSTRAP_COMPLETE
INSTALL := $(BIN)/pip install --quiet --disable-pip-version-check
INTERFACES := $(wildcard msg/* srv/* action/* cmake/*.* cmake/control_msgs/*/*) CMakeLists.txt

# Set-up talks on standard error, so `make demo ARGS=--json` prints JSON and nothing else.
.SILENT:
.PHONY: demo demo-gazebo gazebo test lint bench train-extra lock clean

# The dashboard of --view needs Qt, which is locked with the tests.
VIEW := $(if $(filter --view,$(ARGS)),.venv/.test)

demo: .venv/.package $(VIEW)
	$(BIN)/safety-gate demo $(ARGS)

demo-gazebo: gazebo .venv/.package $(VIEW)
	$(BIN)/safety-gate demo --simulator gazebo $(ARGS)

gazebo: .venv/.gazebo

test: .venv/.package .venv/.test
	$(BIN)/pytest -n 2 --dist loadgroup $(ARGS)

lint: .venv/.package .venv/.test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/.package .venv/.test
	status=0; for script in benchmarks/*.py; do \
	  echo "== $$script" >&2; $(BIN)/python $$script $(ARGS) || status=1; \
	done; exit $$status

# No hash: which build of torch fits depends on the machine.
train-extra: .venv/.package
	$(INSTALL) torch==2.13.0 >&2

.venv/pyvenv.cfg:
	$(PYTHON) -c 'import sys; sys.exit(not (3, 11) <= sys.version_info < (3, 14) and "This needs Python 3.11 to 3.13: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv

.venv/.demo .venv/.test: .venv/.%: requirements/%.lock .venv/pyvenv.cfg
	echo "Installing $< into .venv" >&2
	$(INSTALL) --no-deps --require-hashes -r $< >&2
	touch $@

.venv/.package: .venv/.demo pyproject.toml setup.py $(INTERFACES)
	echo "Generating the ROS interfaces (one or two minutes)" >&2
	$(INSTALL) --no-deps --no-build-isolation --editable . >&2
	touch $@

# A conda prefix inside .venv, where the sim node looks for it.
GAZEBO := python=3.11 gz-sim=10.1 gz-math-python gz-msgs-python gz-transport-python
.venv/.gazebo: .venv/pyvenv.cfg
	command -v micromamba >/dev/null || { echo "Gazebo is installed with micromamba, which is not on the PATH. Install it, or see docs/gazebo.md to use a Gazebo of your own." >&2; exit 1; }
	echo "Installing Gazebo into .venv/gazebo (0.8 GB to download, 3 GB on disk)" >&2
	rm -rf .venv/gazebo
	micromamba create --yes --quiet --prefix "$(CURDIR)/.venv/gazebo" --override-channels --channel conda-forge $(GAZEBO) >&2
	touch $@

# Needs uv.
COMPILE := uv pip compile --quiet --generate-hashes --no-header --no-annotate --universal --python-version 3.11
lock:
	$(COMPILE) pyproject.toml requirements/ros.txt requirements/sim.txt requirements/build.txt -o requirements/demo.lock
	$(COMPILE) requirements/test.txt --constraint requirements/demo.lock -o requirements/test.lock

clean:
	rm -rf .venv build
