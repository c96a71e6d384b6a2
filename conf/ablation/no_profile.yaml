defaults: [none, _self_]

train:
  profile: false
