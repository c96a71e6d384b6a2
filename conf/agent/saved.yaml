# The policy in the folder of a `trustsim train` run.
kind: saved
path: ${run}
