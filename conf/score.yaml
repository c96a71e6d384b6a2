defaults:
  - common
  - _self_

predictions: ???
empty_turn_credit: null  # count an empty answer to an empty reference as a hit; by default as the file says, else yes

hydra:
  job:
    name: score
  help:
    header: |
      Score saved predictions: ours, or a folder of the paper's test-NLU.result, test-NLU.target and so on.

        ivcds score predictions=RUN/predictions.jsonl
        ivcds score predictions=FOLDER
