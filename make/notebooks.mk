.PHONY: lab notebooks check-notebooks kernel

PYTHON ?= python3
NOTEBOOKS ?= $(wildcard notebooks/*.ipynb)

SETUP := notebooks/setup
JUPYTER := .tools/jupyter
KERNEL := $(JUPYTER)/bin/gonb $(JUPYTER)/bin/goimports

# Jupyter keeps all its settings and state inside the checkout.
PRIVATE := JUPYTER_CONFIG_DIR="$(TOOLS)/jupyter/config" JUPYTER_DATA_DIR="$(TOOLS)/jupyter/data" \
	JUPYTER_RUNTIME_DIR="$(TOOLS)/jupyter/runtime" IPYTHONDIR="$(TOOLS)/jupyter/ipython"
VENV := $(JUPYTER)/venv
REGISTER := $(VENV)/bin/python $(SETUP)/register.py "$(TOOLS)/jupyter/bin"

lab: $(VENV)/installed $(KERNEL) $(JUPYTER)/bin/gopls ## Open notebooks/ in JupyterLab (needs Python; LAB_FLAGS=)
	@$(PRIVATE) $(REGISTER)
	$(PRIVATE) $(VENV)/bin/jupyter-lab --ip=127.0.0.1 --ServerApp.root_dir=notebooks \
		--MappingKernelManager.default_kernel_name=quarry \
		--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate --LabApp.news_url=None $(LAB_FLAGS)

notebooks: $(VENV)/installed $(KERNEL) ## Run the notebooks and refresh their outputs (NOTEBOOKS=)
	@$(PRIVATE) $(REGISTER)
	@$(PRIVATE) $(VENV)/bin/python $(SETUP)/run.py --write $(NOTEBOOKS)

check-notebooks: $(VENV)/installed $(KERNEL) ## Run the notebooks and change no file
	@$(PRIVATE) $(REGISTER)
	@$(PRIVATE) $(VENV)/bin/python $(SETUP)/run.py $(NOTEBOOKS)

kernel: $(VENV)/installed $(KERNEL) $(JUPYTER)/bin/gopls ## Register the kernel with your own Jupyter or VS Code
	@$(REGISTER) --verbose

$(VENV)/installed: $(SETUP)/requirements.txt $(SETUP)/constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit("The notebooks need Python 3.11.5 or later: set PYTHON=" if sys.version_info < (3, 11, 5) else 0)'
	$(PYTHON) -m venv --clear $(VENV)
	$(VENV)/bin/python -m pip install --quiet --disable-pip-version-check --no-compile -r $<
	@touch $@

$(JUPYTER)/bin/gonb: $(SETUP)/gonb.mod
	GOWORK=off go build -modfile=$< -o $@ github.com/janpfeifer/gonb
	@touch $@

$(JUPYTER)/bin/goimports: $(SETUP)/gopls.mod
	GOWORK=off go build -modfile=$< -o $@ golang.org/x/tools/cmd/goimports
	@touch $@

$(JUPYTER)/bin/gopls: $(SETUP)/gopls.mod
	GOWORK=off go build -modfile=$< -o $@ golang.org/x/tools/gopls
	@touch $@
