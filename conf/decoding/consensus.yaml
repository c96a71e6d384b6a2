# Constrained greedy actions, checked against the training split, and the sampled wording that overlaps most with the other samples.
constrained: true
lexicon: true
wording: consensus
samples: 32
neighbours: 16  # the nearest training wordings, which join the samples
say_values: false
temperature: 1.0
min_p: 0.03
recall_weight: 0.62
max_new_tokens: 80
