_target_: pipeline.methods.momentum.Nesterov
momentum: schedule  # (k − 1)/(k + r − 1), or strongly_convex
r: 3.0
