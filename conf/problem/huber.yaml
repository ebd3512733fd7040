# @package _global_
horizon: 1000

problem:
  _target_: pipeline.problems.worst_cases.Huber
  L: 1.0  # smoothness
  R: 1.0  # the initial distance
