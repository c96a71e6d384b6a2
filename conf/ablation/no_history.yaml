defaults: [none, _self_]

train:
  history: false
