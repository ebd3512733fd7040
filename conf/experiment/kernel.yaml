# @package _global_
# random features tend to a kernel, and it to its operator
defaults:
  - override /problem: kernel_limits

analysis: kernel

hydra:
  sweeper:
    params:
      seed: range(0,8)
    cases:
      - problem.d: 30,100,300,1000,3000,10000
      - problem.d: inf
        problem.n: 30,60,125,250,500,1000
