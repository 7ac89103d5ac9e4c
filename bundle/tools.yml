name: lakepact-bundling
channels:
  - conda-forge
  - nodefaults
dependencies:
  - patchelf=0.19.2
  - python=3.11  # Its headers make the wheel for 3.11.
  - wheel=0.45
