name: dcltool_collect
description: Compare finished results of evaluate and discover in one table and report
keywords: [biomarkers, proteomics, comparison, report]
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
    - results:
        type: directory
        description: Folders from evaluate or discover, each with a name of its own
        pattern: "*"
  - options:
      type: list
      description: Words for dcltool collect, which the module quotes, such as ['--dataset', 'plasma']
output:
  comparison:
    - - meta:
          type: map
          description: As given
      - "${prefix}":
          type: directory
          description: comparison.tsv, collection.json and report.html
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
