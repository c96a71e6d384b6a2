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
  observe_traits: true
  weights:
    trust: 1.0
    points: 1.0
    time: 1.0
  budget:
    per_game: null
    per_block: null
    interventions: null
  effects:
  - act: Intervention
    trust: -0.3
    trait: trust_propensity
    above: null
    at_most: 3.0
  keep_fitted_effects: false
  traits: {}
run: dqn_wary
users: 100000
agent: null
policies: []
refits: 40
refit_users: 4000
transfer_users: 2000
