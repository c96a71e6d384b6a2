defaults: [gpt2, _self_]

checkpoint: facebook/bart-base
accumulate: 2
