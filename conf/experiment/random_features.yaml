# @package _global_
# the law on random ReLU features of a sphere
defaults:
  - override /problem: random_features

analysis: sampled

hydra:
  sweeper:
    params:
      lambda_k: 0,0.01,0.03,0.1,0.3,1,3,10
    cases:
      - problem.m: 2,3
        problem.s: 0,1
      - problem.m: 5
        problem.s: 1
