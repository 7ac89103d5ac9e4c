name: lakepact-hooks
channels:
  - conda-forge
  - nodefaults
dependencies:
  - actionlint=1.7.12
  - pre-commit=4.7.0
