# @package _global_
horizon: 1000

problem:
  _target_: pipeline.problems.statistical.BoundedLogistic
  n: 100
  d: 10
  D: 5.0  # the radius of the ball of predictors
  noise: 0.5
  replicates: 30
