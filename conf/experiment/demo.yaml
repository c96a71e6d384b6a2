# @package _global_
# The conversation model, trained for about two minutes on the synthetic sample.
defaults:
  - driver
  - override /data: sample
  - _self_

data:
  count: 200
recipe:
  epochs: 3
  batch_size: 3
  validate_every: 3
