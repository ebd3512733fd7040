# @package _global_
lambda_k: 0.0

problem:
  _target_: pipeline.problems.finite_sample.FiniteSample
  n: 1000             # samples, up to 1e12
  noise: 0.3          # the standard deviation of the labels' noise
  L: 1.0              # the population's top eigenvalue
  Delta: 1.0          # the target in its top mode
  draws: 0            # the method also runs on this many random samples
  largest_draw: null  # a larger n is not drawn
