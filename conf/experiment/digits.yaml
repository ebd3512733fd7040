# @package _global_
# the transition on handwritten digits
defaults:
  - override /problem: digits

analysis: sampled

hydra:
  sweeper:
    params:
      lambda_k: 0,0.001,0.003,0.01,0.03,0.1,0.3,1,3,10
