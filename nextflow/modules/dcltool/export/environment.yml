channels:
  - conda-forge
  - bioconda
dependencies:
  - bioconductor-limma=3.62.1
  - bioconductor-summarizedexperiment=1.36.0
  - conda-forge::pip=26.2.1
  - conda-forge::python=3.12
  - conda-forge::pytorch-cpu=2.13.0
  - conda-forge::r-base=4.4.3
  - pip:
      - ../../../..
      - ../../../../plugins/dcltool-r
