# @package _global_
# how a finite dimension ends the power law
analysis: finite_size
lambda_k: 0.0
horizon: 1000000000000000  # the same for every d, so that it gives no knee away
checkpoints: 400

hydra:
  sweeper:
    params:
      dim: 1e2,1e3,1e4,1e5,1e6,1e7,1e8,1e9,1e10,1e11,1e12
    cases:
      - alpha: 0.5,0.8  # Zipf's law
        beta: 0
      - alpha: 1
        beta: 1
      - alpha: 1.2
        beta: 0.5
