- doc: Finds true markers in a simulated cohort, and holds its patients out.
  job:
    Measurements: {class: File, path: ../test-data/proteins.csv}
    Sample sheet: {class: File, path: ../test-data/samples.tsv}
    Class column: label
    Largest panel: 3
  outputs:
    how_read:
      asserts:
        has_text: {text: 48 samples × 60 features}
    panel:
      asserts:
        has_line_matching: {expression: 'PROT(06|12|23|32|56|57)\t1\t.*'}
        has_n_lines: {max: 4}
    report:
      asserts:
        has_text: {text: "data:image/png;base64"}
    verdict:
      asserts:
        has_text_matching: {expression: '\(BSR\) +(1\.0|0\.9)'}
        has_text: {text: 48 samples of 24 subjects}
