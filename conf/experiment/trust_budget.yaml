# @package _global_
# No more proactive acts than anyone in the corpus met: 2 in a block, and 4 Interventions in a game.
env:
  budget: corpus
