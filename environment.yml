# dcltool from this checkout, with PyTorch for the CPU: conda env create -f environment.yml
name: dcltool
channels:
  - conda-forge
dependencies:
  - python>=3.11,<3.15
  - pip
  - pytorch-cpu>=2.4
  - pip:
      - .
