defaults: [gpt2, _self_]

checkpoint: facebook/bart-large
accumulate: 4
