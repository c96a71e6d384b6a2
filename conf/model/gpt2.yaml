name: gpt2
kind: causal
checkpoint: openai-community/gpt2
