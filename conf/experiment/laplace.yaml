# @package _global_
# the exact sum, its integral and their limit, the law
analysis: laplace

hydra:
  sweeper:
    params:
      lambda_k: 0,1,10
      horizon: 1e2,1e3,1e4,1e5,1e6
