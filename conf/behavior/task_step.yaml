# Kraus et al.: every step is drawn afresh from the corpus rows with the same trait bits, act and task step.
kind: task_step
duration_by_request: false  # the authors' code looks duration up as if no request was made
