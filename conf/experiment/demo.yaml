# @package _global_
# A few minutes on the synthetic sample.
defaults:
  - override /data: sample

recipe:
  epochs: 3
  batch_size: 4
evaluations: []
