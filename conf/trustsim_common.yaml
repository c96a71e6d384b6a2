# What every trustsim command shares.
defaults:
  - common
  - behavior: habits
  - trust: ordinal
  - _self_

data:
  path: null  # a CSV file in the corpus's columns; by default, the ProDial corpus
population: matched  # or paper
seed: 0

hydra:
  help:
    template: |
      ${hydra.help.header}
      Config groups, chosen as group=option:

        behavior: complexity, habits, task_step
        trust: ordinal, svm
        agent (simulate, compare): none, notification, suggestion, intervention, random, adaptive, replay, python, saved
        agent (train): dqn, dqn_paper, ppo, a2c
        experiment: trust_paper; for simulate, train and compare also trust_budget, trust_wary
        logger: none, wandb

      Settings, changed as key=value (-m sweeps over key=a,b and --cfg job shows the result):

      $CONFIG
