name: dcltool_select
description: Rank the features and choose a panel
keywords: [biomarkers, proteomics, feature selection, panel]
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
      description: Words for dcltool select, which the module quotes, such as ['--method', 'anova', '--label', 'diagnosis']
output:
  h5ad:
    - - meta:
          type: map
          description: As given
      - "*.h5ad":
          type: file
          description: The same data, with this step in its recipe
          pattern: "*.h5ad"
          ontologies: []
  table:
    - - meta:
          type: map
          description: As given
      - "*.features.tsv":
          type: file
          description: Every feature, from best to worst
          pattern: "*.features.tsv"
          ontologies: []
  plot:
    - - meta:
          type: map
          description: As given
      - "*.png":
          type: file
          description: Figure of the panel
          pattern: "*.png"
          ontologies: []
  groups:
    - - meta:
          type: map
          description: As given
      - "*.groups.tsv":
          type: file
          description: The features per class or pair, if --groups names such a file
          pattern: "*.groups.tsv"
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
