# The settings in the authors' code.
kind: dqn
steps: 300_000
envs: 1
layers: [256, 256]
learning_rate: 5e-5
final_rate_share: 1.0
options:
  batch_size: 64
