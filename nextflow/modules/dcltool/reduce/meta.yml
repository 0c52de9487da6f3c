name: dcltool_reduce
description: Embed the samples in a few dimensions
keywords: [biomarkers, proteomics, dimensionality reduction, embedding]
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
      description: Words for dcltool reduce, which the module quotes, such as ['--method', 'pca']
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
  plot:
    - - meta:
          type: map
          description: As given
      - "*.png":
          type: file
          description: Figure of the embedding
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
