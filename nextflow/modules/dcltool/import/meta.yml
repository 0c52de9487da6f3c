name: dcltool_import
description: Make an .h5ad file of tables or of a vendor's output, and join a sample sheet
keywords: [biomarkers, proteomics, import, anndata]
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
    - files:
        type: file
        description: One or more tables or vendors' files
        pattern: "*"
        ontologies: []
    - samples:
        type: file
        description: Table of sample annotations, or []
        pattern: "*"
        ontologies: []
    - gene_map:
        type: file
        description: Table of features and their genes, or []
        pattern: "*"
        ontologies: []
  - options:
      type: list
      description: Words for dcltool import, which the module quotes, such as ['--format', 'maxquant']
output:
  h5ad:
    - - meta:
          type: map
          description: As given
      - "*.h5ad":
          type: file
          description: Samples by features
          pattern: "*.h5ad"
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
