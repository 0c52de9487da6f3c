class: GalaxyWorkflow
label: From a table to a biomarker report
doc: Imports measurements and a sample sheet, finds a panel, and says whether to believe it.
license: MIT
inputs:
  Measurements:
    type: data
    doc: A table or workbook, or the output of MaxQuant, DIA-NN, Olink and others.
    position: {left: 0, top: 0}
  Sample sheet:
    type: data
    doc: A row for each sample, with its name and class.
    position: {left: 0, top: 110}
  Class column:
    type: string
    doc: The sheet's column with each sample's class, such as diagnosis.
    position: {left: 0, top: 220}
  Patient column:
    type: string
    optional: true
    doc: The column that says whose sample it is. One named subject, patient or donor is found anyway.
    position: {left: 0, top: 330}
  Largest panel:
    type: int
    default: 20
    doc: The search often settles on fewer features.
    position: {left: 0, top: 440}
# Galaxy offers no form for a workflow that leaves any of a tool's fields out.
steps:
  Import:
    tool_id: dcltool_import
    doc: Reads the files, and says how it understood them.
    state:
      files: {$link: Measurements}
      sheet: {$link: Sample sheet}
      label: {$link: Class column}
      subject: {$link: Patient column}
      batch: null
      cohort: null
      label_free: false
      reader:
        method: _detect
        advanced:
          samples_in: auto
          header: auto
          id_column: ""
          annotations: ""
          values: ""
          table: ""
          missing: ""
          decimal: auto
          encoding: utf-8
      outcome: {outcome: null, time: null, event: null}
      more:
        member_list: []
        modality_list: []
        sample_column: null
        match: null
        samples_table: null
        patterns: []
        duplicates: refuse
        gene_dates: refuse
        gene_map: null
        by_symbol: false
      text: {literal: null, samples_encoding: utf-8, map_encoding: utf-8}
    out:
      output: {rename: Cohort}
      summary: {rename: How the files were read}
    position: {left: 300, top: 60}
  Discover:
    tool_id: dcltool_discover
    doc: Searches for a panel, and scores the search on held-out patients.
    state:
      input: {$link: Import/output}
      label: null
      max_features: {$link: Largest panel}
      selector: forward
      test: null
      features: null
      split: {cv: kfold, folds: 5, repeats: 3}
      outcome: {outcome: null, time: null, event: null, horizons: null}
      samples:
        subject: null
        batch: null
        cohort: null
        positive: null
        subsets: []
        bins: null
        cut: null
        seed: null
        test_cohort_list: []
      extras: {include: null, permutations: null, prevalence: null, specificity: null,
        covariates: null, max_absent: 0.4, by_symbol: false, params_list: [],
        allow_patient_data: false}
      figure_format: png
    out:
      metrics: {rename: Metrics}
      predictions: {rename: Held-out predictions}
      figures: {rename: Figures}
      model: {rename: Model}
      panel: {rename: Panel}
      formula: {rename: Formula}
      report: {rename: Report}
      summary: {rename: Verdict}
    position: {left: 600, top: 160}
outputs:
  how_read: {outputSource: Import/summary}
  model: {outputSource: Discover/model}
  panel: {outputSource: Discover/panel}
  formula: {outputSource: Discover/formula}
  report: {outputSource: Discover/report}
  verdict: {outputSource: Discover/summary}
