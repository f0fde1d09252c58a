# The same environment through conda-forge. The dependencies are declared in pyproject.toml: conda
# supplies the stack below, and pip adds whatever else is listed there, at the pinned versions.
name: mlc
channels:
  - conda-forge
dependencies:
  - python=3.11
  - pytorch-cpu=2.13.0
  - numpy=2.4.6
  - scipy=1.17.1
  - scikit-learn=1.9.1
  - pandas=2.3.3
  - matplotlib-base=3.11.2
  - seaborn-base=0.13.2
  - tqdm
  - jupyterlab
  - papermill=2.7.0
  - nbval=0.11.0
  - make
  - pip
  - pip:
      - --constraint constraints.txt
      - --editable .[dev]
