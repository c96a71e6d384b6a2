# @package _global_
# With -m: Optuna searches for the recipe that scores best on validation. The test split stays unseen.
defaults:
  - override /hydra/sweeper: optuna

test: false
evaluations: []
hydra:
  sweeper:
    direction: maximize
    n_trials: 12
    n_jobs: 1
    sampler:
      seed: 0
    params:
      recipe.learning_rate: tag(log, interval(1e-3, 1e-2))
      recipe.lora_rank: choice(8, 32, 64)
      recipe.made_up_names: interval(0.2, 0.8)
