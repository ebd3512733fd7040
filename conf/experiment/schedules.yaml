# @package _global_
# which schedule ends lowest under label noise, each at its best step size
defaults:
  - override /optimizer: sgd

analysis: schedules

hydra:
  sweeper:
    params:
      alpha: 1.5
      lambda_k: 0
      optimizer.noise: 1
      checkpoints: 50
      horizon: 1e4,1e6,1e8,1e10
    cases:
      - optimizer.schedule: constant,linear,cosine,wsd
        step_size: 0.2,0.06,0.02,0.006,0.002,6e-4,2e-4,6e-5,2e-5,6e-6,2e-6
      - optimizer.schedule: power  # only its first steps are this long
        step_size: 1,0.5,0.25,0.125,0.06
