name: dcltool_pathways
description: Score gene sets against the features that select chose
keywords: [biomarkers, proteomics, gene sets, enrichment]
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
        description: From select
        pattern: "*.h5ad"
        ontologies: []
    - gmt:
        type: file
        description: Gene sets
        pattern: "*.gmt"
        ontologies: []
    - gene_map:
        type: file
        description: Table of features and their genes, or []
        pattern: "*"
        ontologies: []
  - options:
      type: list
      description: Words for dcltool pathways, which the module quotes, such as ['--min-size', 5]
output:
  scores:
    - - meta:
          type: map
          description: As given
      - "*.pathways.tsv":
          type: file
          description: Each gene set's scores and tests
          pattern: "*.pathways.tsv"
          ontologies: []
  plot:
    - - meta:
          type: map
          description: As given
      - "*.png":
          type: file
          description: Heat map of the best sets
          pattern: "*.png"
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
