name: dcltool_discover
description: Find a small panel and its model, and score that search, whole or in shards
keywords: [biomarkers, proteomics, feature selection, cross-validation]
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
        description: The only candidates, or []
        pattern: "*"
        ontologies: []
    - shards:
        type: file
        description: All shards of this evaluation, to merge them, or []
        pattern: "*.shard"
        ontologies: []
  - options:
      type: list
      description: Words for dcltool discover, which the module quotes, such as ['--label', 'diagnosis', '--max-features', 10]
output:
  results:
    - - meta:
          type: map
          description: As given
      - "${prefix}":
          type: directory
          description: What evaluate writes, with panel.tsv and model.dcl
  shard:
    - - meta:
          type: map
          description: As given
      - "*.shard":
          type: file
          description: With --shard among the options, that share of the work in place of the results
          pattern: "*.shard"
          ontologies: []
  model:
    - - meta:
          type: map
          description: As given
      - "*/model.dcl":
          type: file
          description: The model, for predict
          pattern: "*/model.dcl"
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
