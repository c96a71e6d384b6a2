logger:
  mode: auto
  project: ivcds
  entity: null
  name: null
  group: null
  tags: []
  dir: outputs
  log_text: false
hardware:
  accelerator: auto
  precision: auto
  devices: 1
  threads: null
  backend: auto
  batch_size: 512
evaluations: []
run: outputs/results/kvret/gpt2_seed1
split: validation
ablation:
  infer:
    history: null
    profile: null
data: null
decoding:
  constrained: true
  lexicon: true
  wording: consensus
  samples: 32
  neighbours: 0
  say_values: false
  temperature: 1.0
  min_p: 0.03
  recall_weight: 0.62
  max_new_tokens: 80
seed: null
