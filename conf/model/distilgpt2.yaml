defaults: [gpt2, _self_]

checkpoint: distilbert/distilgpt2
