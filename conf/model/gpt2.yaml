checkpoint: openai-community/gpt2  # any causal or seq2seq checkpoint, from the hub or a folder
kind: auto  # as the checkpoint says; or a class of your own, as package.module:Class
name: null  # by default, the checkpoint's
per_task: false  # a model each for NLU, POL and NLG
accumulate: 1  # take each batch in so many parts, to save memory
gradient_checkpointing: false
