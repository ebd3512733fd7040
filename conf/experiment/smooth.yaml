# @package _global_
# the lemmas and rates for smooth functions; the tight bound
defaults:
  - override /problem: logistic

analysis: smooth

hydra:
  sweeper:
    cases:
      - problem: logistic
        problem.dataset: synthetic,diabetes,iris
        optimizer: gd,nesterov
        lambda_k: 0,10
      - problem: logistic  # its classes are separable, so it needs a ridge
        problem.dataset: breast_cancer
        optimizer: gd,nesterov
        optimizer.momentum: strongly_convex
        lambda_k: 10
      - problem: logistic
        problem.dataset: breast_cancer
        optimizer: gd
        optimizer.schedule: exact
        lambda_k: 10
      - problem: huber
        horizon: 10,100,1000,10000
        step_size: 0.5,1
