# @package _global_
horizon: 10000
lambda_k: 0.0

problem:
  _target_: pipeline.problems.linear.models.Logistic
  dataset: synthetic  # or breast_cancer, diabetes, digits, iris, wine
  n: 500              # n, d and noise shape the synthetic data
  d: 20
  noise: 0.5
