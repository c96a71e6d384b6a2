defaults: [gpt2, _self_]

checkpoint: microsoft/prophetnet-large-uncased
accumulate: 8
