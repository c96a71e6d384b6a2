epochs: 3
max_steps: null  # stop early; the run is marked as cut short
batch_size: 8  # as many tokens as so many average dialogues; sequences, unless batching by length
optimizer: muon  # for the adapters; all else has AdamW
learning_rate: null  # 4.5e-3 for adapters and 2.5e-4 without them; a third of that for a seq2seq model
new_token_learning_rate: 5.0e-3
schedule: linear  # up for 5 % of the steps, then down to zero
weight_decay: 0.0
dropout: false
lora_rank: 32  # null moves every weight
train_old_embeddings: false
sequence: dialogue
batch_by_length: true
loss_on_prompts: false
loss_weights: {nlu: 2.0, pol: 2.0, nlg: 1.0}
sampled_negatives: 1024  # tokens from outside the corpus in each batch's softmax; null takes them all
made_up_names: 0.5  # the share of dialogues that get new names, drawn afresh each epoch
prompt:
  start_markers: false
  spoken_labels: true
validate_every: 1  # epochs
