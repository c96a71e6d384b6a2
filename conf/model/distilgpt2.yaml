name: distilgpt2
kind: causal
checkpoint: distilbert/distilgpt2
