# @package _global_
# Random features that also measure their distance from the kernel, and from its operator.
lambda_k: 0.0
horizon: 1

problem:
  _target_: pipeline.problems.kernel_limits.KernelLimits
  m: 3
  s: 1
  n: 200
  d: 1000
  bias: false
  target_order: 0  # Q is the kernel of this order. With s itself, Q is K
  kappa: null
  noise: 0.0
  targets: 1
