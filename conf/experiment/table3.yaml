# @package _global_
# The paper's Table 3, with -m: four trainings, of which the full one is also scored with three inference ablations.
defaults:
  - override /decoding: greedy

evaluations: [ablations]
hydra:
  sweeper:
    params:
      ablation: none,no_history,no_profile,neither
