defaults:
  - common
  - assistant: rules
  - data: kvret_full
  - decoding: greedy
  - hardware: auto
  - _self_

run: ???  # the folder of a trained driver
dialogues: 500  # scenarios to run
trials: 1  # conversations for each scenario, for pass^k
seed: 0  # fixes the scenarios and the drivers
patience: 3  # unhelpful replies that a driver puts up with

split: test  # of `data`, where scenarios come from unless a file is given
knowledge_base: null  # a CSV or JSON file to sample scenarios from
columns: null  # its names for our columns: {poi: name, poi_type: category}
scenarios: null  # a JSON Lines or JSON file of your own goals
impossible_share: 0.1
only: null  # replay the dialogue with this id

baseline: null  # an earlier run: a real drop from it gives exit status 3
min_success: null  # from 0 to 100: less gives exit status 3
resume: false  # true, or the folder of the run to go on with

hydra:
  job:
    name: simulate
  help:
    header: |
      Let the driver test an assistant, and write report.html.

        ivcds simulate run=RUN assistant.faults=0.2
        ivcds simulate run=RUN assistant=python assistant.function=my_assistant.py:reply
        ivcds simulate run=RUN assistant=http assistant.url=http://localhost:8000/chat knowledge_base=places.csv
        ivcds simulate run=RUN assistant=openai assistant.model=MODEL decoding=sample baseline=EARLIER_RUN
