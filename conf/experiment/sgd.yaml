# @package _global_
# SGD's bound on a finite sum and on fresh samples; one pass
defaults:
  - override /problem: logistic
  - override /optimizer: sgd

analysis: sgd
step_size: 1.0
horizon: 50000

hydra:
  sweeper:
    params:
      problem: logistic,hinge,absolute_deviations
      problem.n: 500,5000
      optimizer.samples: finite_sum,fresh
      optimizer.schedule: inverse_sqrt
      optimizer.output: average
