# The published recipe. The paper names no schedule or decay, so the rate is constant and AdamW has its default.
epochs: 40
max_steps: null
batch_size: 4
optimizer: adamw
learning_rate: 5.0e-5
new_token_learning_rate: ${.learning_rate}
schedule: constant
weight_decay: 0.01
dropout: true
lora_rank: null
train_old_embeddings: true
sequence: turn
batch_by_length: false
loss_on_prompts: true
loss_weights: {nlu: 1.0, pol: 1.0, nlg: 1.0}
sampled_negatives: null
made_up_names: 0.0
prompt:
  start_markers: true
  spoken_labels: false
validate_every: 1
