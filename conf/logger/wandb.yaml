mode: auto  # online when you are logged in to W&B, else offline
project: ivcds
entity: null
name: null  # by default, the overrides
group: null  # by default, the sweep
tags: []
dir: outputs  # every run goes into one wandb/ folder here, so that they can be compared
log_text: false  # send your own dialogues' text to W&B too
