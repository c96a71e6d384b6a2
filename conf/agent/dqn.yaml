# One act's worth is small beside the noise of a game, so this learns from many users in large batches.
kind: dqn
steps: 2_500_000
envs: 256
layers: [64, 64]
learning_rate: 2e-3
final_rate_share: 0.02  # the rate falls in a line to this share of itself
options:  # passed on to Stable-Baselines3
  gamma: 1.0
  batch_size: 1024
  buffer_size: 2_500_000
  learning_starts: 25_000
  train_freq: 1
  gradient_steps: 1
  target_update_interval: 25_000
  exploration_fraction: 0.5
  exploration_final_eps: 0.3
