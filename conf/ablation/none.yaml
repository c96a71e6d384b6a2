train:
  history: true
  profile: true
infer:  # null follows training
  history: null
  profile: null
