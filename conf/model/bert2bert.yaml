defaults: [gpt2, _self_]

checkpoint: google-bert/bert-base-uncased
kind: seq2seq
name: bert2bert
accumulate: 4
