# @package _global_
# from a power law to exponential convergence (the default)
analysis: transition

hydra:
  sweeper:
    params:
      alpha: 1,1.5,2,3
      beta: 0.5,1,2
      lambda_k: 0,0.001,0.003,0.01,0.03,0.1,0.3,1,3,10,30
