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
model:
  kind: auto
  checkpoint: openai-community/gpt2
  name: null
  per_task: false
  accumulate: 1
  gradient_checkpointing: false
recipe:
  epochs: 3
  max_steps: null
  batch_size: 8
  optimizer: muon
  learning_rate: 0.0045
  new_token_learning_rate: 0.005
  schedule: linear
  weight_decay: 0.0
  dropout: false
  lora_rank: 32
  train_old_embeddings: false
  sequence: dialogue
  batch_by_length: true
  loss_on_prompts: false
  loss_weights:
    nlu: 2.0
    pol: 2.0
    nlg: 1.0
  sampled_negatives: 1024
  made_up_names: 0.5
  prompt:
    start_markers: false
    spoken_labels: true
  validate_every: 4
ablation:
  train:
    history: true
    profile: true
  infer:
    history: null
    profile: null
data:
  name: camrest
  reader: ivcds.data.convlab.read_convlab
  files:
    path:
      name: convlab/camrest/data.zip
      url: https://raw.githubusercontent.com/ConvLab/ConvLab-3/2a168fc9843e54a468ddec71e001b7559c36aff4/data/unified_datasets/camrest/data.zip
      sha256: 0d565a75691510d2c853ac41e6c8e5fb7cae53757446c47fae313d13ca5a3c0c
  origin: public
  empty_turn_credit: false
  split_seed: 0
  limit: null
decoding:
  constrained: true
  lexicon: true
  wording: consensus
  samples: 32
  neighbours: 16
  say_values: false
  temperature: 1.0
  min_p: 0.03
  recall_weight: 0.62
  max_new_tokens: 80
seed: 0
test: true
reuse: true
