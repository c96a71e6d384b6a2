defaults: [gpt2, _self_]

checkpoint: google-t5/t5-small
accumulate: 2
