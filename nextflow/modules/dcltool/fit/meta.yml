name: dcltool_fit
description: Fit the recipe on all samples, and save it for predict
keywords: [biomarkers, proteomics, model, classification]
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
    - features:
        type: file
        description: A panel chosen elsewhere, or []
        pattern: "*"
        ontologies: []
  - options:
      type: list
      description: Words for dcltool fit, which the module quotes, such as ['--classifier', 'svm']
output:
  model:
    - - meta:
          type: map
          description: As given
      - "*.dcl":
          type: file
          description: The model
          pattern: "*.dcl"
          ontologies: []
  formula:
    - - meta:
          type: map
          description: As given
      - "*.formula.tsv":
          type: file
          description: The formula, if the model is linear
          pattern: "*.formula.tsv"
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
