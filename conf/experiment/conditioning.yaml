# @package _global_
# iterations against L/mu, with and without momentum
defaults:
  - override /problem: geometric

analysis: conditioning

hydra:
  sweeper:
    params:
      problem.condition: 1e2,3e2,1e3,3e3,1e4,3e4,1e5
    cases:
      - optimizer: gd
        problem.share: gap,distance
      - optimizer: nesterov
        optimizer.momentum: strongly_convex
