defaults: [gpt2, _self_]

checkpoint: google/bigbird-pegasus-large-arxiv
accumulate: 8
