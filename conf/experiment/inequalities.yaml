# @package _global_
# each step of the classical proofs, checked along a run
defaults:
  - override /problem: logistic

analysis: inequalities
horizon: 1000
checkpoints: 1000  # every step, as some inequalities relate one to the next

hydra:
  sweeper:
    cases:
      - problem: logistic
        lambda_k: 0,10
      - problem: hinge,absolute_deviations
        optimizer: subgradient
        optimizer.output: average
