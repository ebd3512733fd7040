# @package _global_
# SGD's exact expected loss: exponent, noise floor, stability
defaults:
  - override /optimizer: sgd

analysis: sgd_least_squares
lambda_k: 0.0

hydra:
  sweeper:
    cases:
      - beta: -0.5,0,0.5,1,2,3,4,5  # exponents, at dim=inf
      - dim: 30                     # noise floors
        optimizer.noise: 0.1
        step_size: 0.05,0.1,0.25,0.5
      - dim: 30                     # the stability limit
        horizon: 100000
        step_size: 0.4,0.5,0.6,0.61,0.615,0.62,0.625,0.63,0.7
      - dim: 30                     # sampled against exact
        horizon: 2000
        optimizer.samples: auto,fresh
        optimizer.batch_size: 1,4
        optimizer.replicates: 400
        step_size: 0.1
