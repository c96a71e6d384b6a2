logger:
  mode: auto
  project: ivcds
  entity: null
  name: null
  group: null
  tags: []
  dir: outputs
  log_text: false
data:
  path: null
behavior:
  kind: habits
  help: 3
  suggestion: 2
  difficulty: 3
  seconds: 1
trust:
  kind: ordinal
  act_effects: found
population: matched
seed: 0
env:
  observe_trust: 'true'
  observe_traits: false
  weights:
    trust: 1.0
    points: 1.0
    time: 1.0
  budget:
    per_game: null
    per_block: null
    interventions: null
  effects: []
  keep_fitted_effects: false
  traits: {}
run: null
users: 100000
agent:
  kind: dqn
  steps: 2500000
  envs: 256
  layers:
  - 64
  - 64
  learning_rate: 0.002
  final_rate_share: 0.02
  options:
    gamma: 1.0
    batch_size: 1024
    buffer_size: 2500000
    learning_starts: 25000
    train_freq: 1
    gradient_steps: 1
    target_update_interval: 25000
    exploration_fraction: 0.5
    exploration_final_eps: 0.3
validation_users: 20000
