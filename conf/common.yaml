# What every command shares. Each job saves its own config, with secrets removed, so Hydra saves and logs nothing.
defaults:
  - logger: wandb
  - _self_

hydra:
  output_subdir: null
  run:
    dir: outputs/${hydra.job.name}/${now:%Y-%m-%d_%H-%M-%S_%f}
  sweep:
    dir: outputs/${hydra.job.name}/sweep_${now:%Y-%m-%d_%H-%M-%S_%f}
  callbacks:
    summary:
      _target_: ivcds.runtime.sweeps.Summary
  job_logging:
    root:
      level: WARNING
      handlers: [console]
    handlers:
      file:
        delay: true
  help:
    template: |
      ${hydra.help.header}
      Config groups, chosen as group=option:

      $APP_CONFIG_GROUPS
      Settings, changed as key=value (-m sweeps over key=a,b and --cfg job shows the result):

      $CONFIG
