defaults:
  - common
  - _self_

runs: ???  # a folder: every run of train or evaluate below it
split: null  # by default test, or validation for runs that kept it unseen

hydra:
  job:
    name: report
  help:
    header: |
      Compare runs from their saved files, as HTML, Markdown, LaTeX and CSV.

        ivcds report runs=outputs/train
        ivcds report runs=SWEEP split=validation
