name: dcltool_evaluate
description: Score a recipe on subjects that it has not seen, whole or in shards
keywords: [biomarkers, proteomics, cross-validation, classification]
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
    - test:
        type: file
        description: A second cohort to score on, or []
        pattern: "*.h5ad"
        ontologies: []
    - features:
        type: file
        description: A panel chosen elsewhere, or []
        pattern: "*"
        ontologies: []
    - shards:
        type: file
        description: All shards of this evaluation, to merge them, or []
        pattern: "*.shard"
        ontologies: []
  - options:
      type: list
      description: Words for dcltool evaluate, which the module quotes, such as ['--label', 'diagnosis', '--shard', '1/4']
output:
  results:
    - - meta:
          type: map
          description: As given
      - "${prefix}":
          type: directory
          description: metrics.json, predictions.tsv, report.html and the figures
  shard:
    - - meta:
          type: map
          description: As given
      - "*.shard":
          type: file
          description: With --shard among the options, that share of the work in place of the results
          pattern: "*.shard"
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
