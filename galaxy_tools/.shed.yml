name: dcltool
description: Find a biomarker panel, and learn how well it diagnoses new patients
long_description: |
  Imports proteomics and microarray data, selects features, draws the classes, and scores the
  result by repeating every step without the patients that it is scored on.
  The server must have dcltool on the PATH of its jobs, since no package index has it.
categories:
  - Proteomics
  - Statistics
  - Transcriptomics
type: unrestricted
include:
  - "*.xml"
  - test-data/*
