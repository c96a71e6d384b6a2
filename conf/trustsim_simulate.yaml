defaults:
  - trustsim_common
  - trustsim_env
  - agent: adaptive
  - _self_
  - experiment: null

users: 1000  # agent=replay takes its users from its file

hydra:
  job:
    name: trustsim_simulate
  help:
    header: |
      Let simulated users play with an agent, and write their games as episodes.csv.

        trustsim simulate users=1000 agent=adaptive
        trustsim simulate agent=intervention env.traits.trust_propensity=2
        trustsim simulate run=RUN agent=replay agent.path=study.csv
        trustsim simulate run=RUN agent=saved
        trustsim simulate agent=python agent.target=my_agent.py:choose
