# @package _global_
# the subgradient bound: its worst case, and a real SVM
defaults:
  - override /problem: hinge
  - override /optimizer: subgradient

analysis: nonsmooth

hydra:
  sweeper:
    params:
      optimizer.schedule: constant,inverse_sqrt,inverse
    cases:
      - problem: max_of_coordinates
        horizon: 100,300,1000,3000,10000
      - problem: hinge
        problem.dataset: diabetes,digits
        optimizer.output: best,average
      - problem: absolute_deviations
        problem.dataset: diabetes
        optimizer.output: best,average
