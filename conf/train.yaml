defaults:
  - common
  - _self_
  - model: gpt2
  - recipe: default
  - ablation: none
  - data: kvret
  - hardware: auto
  - decoding: consensus
  - experiment: null

seed: 0
test: true  # false keeps the test split unseen
reuse: true  # skip this job if it has finished before, and resume it if it was interrupted
# Further conditions for the reported split: greedy, unseen_names, own_upstream, no_history, no_profile, neither,
# and ablations, which is those three for a model that is trained with both.
evaluations: [greedy, unseen_names]

hydra:
  job:
    name: train
  help:
    header: |
      Fit a model, choose its best epoch on validation, save it and score it.

        ivcds train
        ivcds train model=lexicon
        ivcds train experiment=demo
        ivcds train -m model=gpt2,bart_base seed=0,1,2
        ivcds train -m experiment=table3
        ivcds train ablation.train.history=false hardware=gpu test=false
        ivcds train data=jsonl data.path=dialogues.jsonl
