defaults:
  - trustsim_common
  - trustsim_env
  - agent: dqn
  - _self_
  - experiment: null

validation_users: 20_000  # they choose which policy is saved
users: 100_000  # they test it

hydra:
  job:
    name: trustsim_train
  help:
    header: |
      Train a dialogue policy, save it, and test it against the fixed strategies. Needs the extra `rl`.

        trustsim train agent=dqn
        trustsim train agent=ppo experiment=trust_wary
        trustsim train env.budget=corpus env.observe_trust=estimated
