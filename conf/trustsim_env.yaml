# What the commands that play games share.
run: null  # the folder of a fit or train run; by default, the shipped fit

env:
  observe_trust: true  # or estimated, or none
  observe_traits: false
  weights: {trust: 1.0, points: 1.0, time: 1.0}
  budget: null  # corpus, or any of {per_game: N, per_block: N, interventions: N}
  effects: []  # assumptions, such as {act: Intervention, trust: -0.3, trait: trust_propensity, at_most: 3}
  keep_fitted_effects: false  # whether assumed effects add to the fitted ones, or replace them
  traits:  # pin any of these to study one kind of person
    age: null
    gender: null
    technical_affinity: null
    trust_propensity: null
    expertise: null
    neuroticism: null
    extraversion: null
    openness: null
    agreeableness: null
    conscientiousness: null
