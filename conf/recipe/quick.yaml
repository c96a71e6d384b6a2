# For a whole run within 15 minutes on two cores with bf16.
defaults: [default, _self_]

epochs: 2
validate_every: 2
