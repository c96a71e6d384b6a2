# Processes that share the job, each with a GPU if there are any.
defaults: [auto, _self_]

devices: 2
