# @package _global_
lambda_k: 0.0

problem:
  _target_: pipeline.problems.geometric.Geometric
  condition: 1000.0  # L/μ
  modes: 200
  share: gap         # each mode starts with an equal share of the gap, or of the distance
