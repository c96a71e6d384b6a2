# @package _global_
# The simulator that Kraus et al. chose.
defaults:
  - override /behavior: task_step
  - override /trust: svm

population: paper
