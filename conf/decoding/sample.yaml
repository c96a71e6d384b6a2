# Constrained greedy actions, and one sampled wording.
constrained: true
lexicon: false
wording: sample
samples: 1
say_values: false
temperature: 1.0
min_p: 0.05
max_new_tokens: 80
