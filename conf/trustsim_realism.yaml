defaults:
  - trustsim_common
  - _self_
  - experiment: null

folds: 5
splits: 5  # how many times the users are dealt into folds
table2_repeats: 20

hydra:
  job:
    name: trustsim_realism
  help:
    header: |
      Measure how real a simulator looks on users that its fit never saw, and redo Table 2 of Kraus et al.

        trustsim realism
        trustsim realism -m behavior=habits,complexity,task_step
        trustsim realism data.path=study.csv trust=svm
