# Plain greedy search, as in the paper.
constrained: false
lexicon: false
wording: greedy
max_new_tokens: 80
