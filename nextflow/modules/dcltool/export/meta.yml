name: dcltool_export
description: Write the data, embeddings and selections as a SummarizedExperiment, with the R plugin
keywords: [biomarkers, proteomics, bioconductor, rds]
tools:
  - dcltool:
      description: Biomarker discovery, with every step refitted inside each validation fold
      doi: no DOI available
      licence: [MIT]
      identifier: ""
input:
  - - meta:
        type: map
        description: The data set. Its id names the task and the outputs
    - h5ad:
        type: file
        description: Samples by features, with the recipe so far
        pattern: "*.h5ad"
        ontologies: []
  - options:
      type: list
      description: Words for dcltool export, which the module quotes
output:
  rds:
    - - meta:
          type: map
          description: As given
      - "*.rds":
          type: file
          description: The SummarizedExperiment
          pattern: "*.rds"
          ontologies: []
  versions_dcltool: &versions
    - - "${task.process}":
          type: string
          description: The process
      - dcltool:
          type: string
          description: The tool
      - "dcltool --version | sed 's/.* //'":
          type: eval
          description: Its version
topics:
  versions: *versions
authors: [dcltool maintainers]
maintainers: [dcltool maintainers]
