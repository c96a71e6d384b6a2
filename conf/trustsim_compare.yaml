defaults:
  - trustsim_common
  - trustsim_env
  - agent: null
  - _self_
  - experiment: null

policies: []  # folders of train runs; the policy in run= is always included
users: 100_000
refits: 40  # on resampled users; with 0, intervals leave out the uncertainty of the fit
refit_users: 4000
transfer_users: 2000  # for saved policies under the other models; 0 skips that

hydra:
  job:
    name: trustsim_compare
  help:
    header: |
      Put strategies side by side on the same users, with intervals that include the uncertainty of the fit.

        trustsim compare
        trustsim compare run=TRAIN_RUN experiment=trust_wary
        trustsim compare 'policies=[RUN,OTHER_RUN]' env.budget=corpus
        trustsim compare agent=python agent.target=my_agent.py:choose
