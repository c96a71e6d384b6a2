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
evaluations:
- ablations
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
  learning_rate: null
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
    profile: false
  infer:
    history: null
    profile: null
data:
  name: kvret
  reader: ivcds.data.released.read_released
  files:
    train:
      name: ivcds/train_data_with_dp.json
      url: https://raw.githubusercontent.com/TianboJi/ivcds/522468165fa4f69d8dae8ce865c9b1d399c39f01/data/data_with_dp/train_data_with_dp.json
      sha256: cd382354b557226fb5c068843adb5854c14ee3988c78fba6c90ccf1614692f38
    validation:
      name: ivcds/dev_data_with_dp.json
      url: https://raw.githubusercontent.com/TianboJi/ivcds/522468165fa4f69d8dae8ce865c9b1d399c39f01/data/data_with_dp/dev_data_with_dp.json
      sha256: 96760c0b2206d41721d553b4ed707ef6c7e1095941fd83a1b876dfe19b7e3354
    test:
      name: ivcds/test_data_with_dp.json
      url: https://raw.githubusercontent.com/TianboJi/ivcds/522468165fa4f69d8dae8ce865c9b1d399c39f01/data/data_with_dp/test_data_with_dp.json
      sha256: 624c634828af995b94144ef6a444824d83066f77d6d106f9d7955dc45c1c092a
  origin: public
  empty_turn_credit: true
  split_seed: 0
  limit: null
decoding:
  constrained: false
  lexicon: false
  wording: greedy
  samples: 1
  neighbours: 0
  say_values: false
  temperature: 1.0
  min_p: 0.0
  recall_weight: 0.5
  max_new_tokens: 80
seed: 0
test: true
reuse: true
