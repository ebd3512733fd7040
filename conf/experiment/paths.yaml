# @package _global_
# gradient descent in the plane, at a small and a large L/mu
defaults:
  - override /problem: geometric

analysis: paths
horizon: 1000

hydra:
  sweeper:
    params:
      problem.modes: 2
      problem.share: distance
      step_size: 1,1.8
      problem.condition: 2,30
