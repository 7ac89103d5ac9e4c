name: lakepact-newest-python
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.15
