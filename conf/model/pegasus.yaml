defaults: [gpt2, _self_]

checkpoint: google/pegasus-cnn_dailymail
accumulate: 8
