defaults: [gpt2, _self_]

checkpoint: facebook/blenderbot_small-90M
accumulate: 2
