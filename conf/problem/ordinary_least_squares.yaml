# @package _global_
horizon: 1000

problem:
  _target_: pipeline.problems.statistical.OrdinaryLeastSquares
  n: 100
  d: 10
  design: fixed    # or gaussian, drawn anew for each replicate
  noise: 1.0       # σ
  replicates: 2000
