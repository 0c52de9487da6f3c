name: dcltool_predict
description: Apply a model from fit or discover to new samples
keywords: [biomarkers, proteomics, prediction, classification]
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
        description: The new samples
        pattern: "*.h5ad"
        ontologies: []
    - model:
        type: file
        description: From fit or discover
        pattern: "*.dcl"
        ontologies: []
  - options:
      type: list
      description: Words for dcltool predict, which the module quotes, such as ['--max-absent', 0.2]
output:
  predictions:
    - - meta:
          type: map
          description: As given
      - "*.predictions.tsv":
          type: file
          description: Each sample's class and scores
          pattern: "*.predictions.tsv"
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
