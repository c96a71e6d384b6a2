kind: a2c
steps: 4_000_000
envs: 512
layers: [64, 64]
learning_rate: 2e-3
final_rate_share: 0.1
options:  # passed on to Stable-Baselines3
  gamma: 1.0
  gae_lambda: 0.8
  n_steps: 12
  ent_coef: 0.01
