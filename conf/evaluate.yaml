defaults:
  - common
  - _self_
  - data: null
  - decoding: null
  - hardware: auto

run: ???
split: test  # validation is scored beside it
seed: null
ablation:
  infer:
    history: null
    profile: null
# Further conditions for that split: greedy, unseen_names, own_upstream, no_history, no_profile, neither.
evaluations: []

hydra:
  job:
    name: evaluate
  help:
    header: |
      Score a trained model. The data, decoding, seed and ablation are the run's, unless you give others.

        ivcds evaluate run=RUN
        ivcds evaluate run=RUN decoding=greedy ablation.infer.profile=false
        ivcds evaluate run=RUN 'evaluations=[unseen_names,own_upstream]'
        ivcds evaluate run=RUN data=jsonl data.path=dialogues.jsonl split=validation
