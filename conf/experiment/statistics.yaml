# @package _global_
# least squares' risk, Rademacher complexity, estimation error
defaults:
  - override /problem: ordinary_least_squares

analysis: statistics

hydra:
  sweeper:
    params:
      problem.n: 30,100,300,1000,3000
    cases:
      - problem: ordinary_least_squares
        problem.design: fixed,gaussian
      - problem: bounded_logistic
        optimizer: subgradient
        optimizer.output: average
