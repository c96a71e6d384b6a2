defaults:
  - trustsim_common
  - _self_
  - experiment: null

hydra:
  job:
    name: trustsim_fit
  help:
    header: |
      Fit a simulator, and save it as fit.json for run= in the other commands.

        trustsim fit
        trustsim fit data.path=study.csv behavior=task_step
        trustsim fit experiment=trust_paper
