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
folds: 5
splits: 5
table2_repeats: 20
