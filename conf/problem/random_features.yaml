# @package _global_
horizon: auto  # as long as the finite sample follows its law

problem:
  _target_: pipeline.problems.random_features.RandomFeatures
  m: 3                # inputs and weights lie on the sphere of ℝ^m
  s: 1                # the power of the ReLU: 0, 1 or 2
  n: 3000             # samples
  d: 3000             # features, or inf for the exact arc-cosine kernel
  bias: false
  target_order: null  # s′, the order of the targets' arc-cosine covariance; null is s
  kappa: null         # or any decay κ, through the covariance K^(κ/α)
  noise: 0.0          # the standard deviation of the noise on the targets
  targets: 40         # the gap is averaged over this many
  holdout: 0.0        # this share of the n samples is kept from training, and gives the test risk
