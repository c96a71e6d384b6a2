# @package _global_
# The model meant for conversation. It learns to understand and to speak, one turn at a time. What to say is the goal
# state's decision, so it gets no profile to recite, and its POL score means nothing.
defaults:
  - override /data: kvret_full
  - override /ablation: neither
  - override /decoding: sample

recipe:
  epochs: 1
  batch_size: 5
  loss_weights: {nlu: 1.0, pol: 0.1, nlg: 1.0}
  made_up_names: 0.6
decoding:
  wording: greedy
evaluations: []
