# A Slurm job for each of a sweep's, with one GPU. Add hydra.launcher.partition=NAME if your cluster needs it.
defaults: [submitit_slurm, _self_]

timeout_min: 120
cpus_per_task: 4
mem_gb: 24
gres: gpu:1
