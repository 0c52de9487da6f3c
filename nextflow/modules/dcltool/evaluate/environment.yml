channels:
  - conda-forge
dependencies:
  - conda-forge::pip=26.2.1
  - conda-forge::python=3.12
  - conda-forge::pytorch-cpu=2.13.0
  - pip:
      - ../../../..
