defaults:
  - common
  - data: sample
  - decoding: sample
  - hardware: auto
  - _self_

run: ???  # the folder of a trained driver
dialogues: 20  # scenarios to play, one after another
seed: 0
patience: 3  # unhelpful replies that a driver puts up with
show_actions: false  # print what the driver understood and meant

split: test  # of `data`, where scenarios come from unless a file is given
knowledge_base: null  # a CSV or JSON file to sample scenarios from
columns: null  # its names for our columns: {poi: name, poi_type: category}
scenarios: null  # a JSON Lines or JSON file of your own goals
impossible_share: 0.1
only: null  # play the scenario with this id

hydra:
  job:
    name: chat
  help:
    header: |
      Play the assistant yourself. The judge's verdict follows each conversation.

        ivcds chat run=RUN
        ivcds chat run=RUN knowledge_base=places.csv show_actions=true
