# @package _global_
# the best stopping time on n samples, against the best ridge
defaults:
  - override /problem: finite_sample

analysis: early_stopping
lambda_k: 0.0
horizon: 1000000000000000  # the same for every n, so that it gives no stop away
checkpoints: 300

hydra:
  sweeper:
    params:
      problem.n: 100,300,1e3,1e4,1e5,1e6,1e7,1e8,1e9,1e10,1e11,1e12
      problem.draws: 12
      problem.largest_draw: 300
    cases:
      - problem: finite_sample
        alpha: 2
        beta: 1
      - problem: finite_sample
        alpha: 1.5
        beta: 0.5,2,4  # the last is too smooth for a ridge
      - problem: digits
        problem.d: 1000
        problem.holdout: 0.9,0.75,0.3
