# @package _global_
# The paper's Table 2, with -m: every model, decoded greedily.
defaults:
  - override /decoding: greedy

evaluations: []
hydra:
  sweeper:
    params:
      model: lexicon,gpt2,bart_base,bert2bert,blenderbot,bart_large,prophetnet,pegasus,bigbird,t5_large
