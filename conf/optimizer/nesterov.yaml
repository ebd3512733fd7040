_target_: pipeline.methods.momentum.Nesterov
momentum: schedule  # (k − 1)/(k + r − 1), or strongly_convex
r: 3.0
schedule: constant  # or inverse_sqrt, inverse, power, linear, cosine, wsd
warmup: 0.0         # a share of the horizon, or from 1 up a number of steps
cooldown: 0.2       # the share of the horizon over which wsd falls to 0
power: 0.5          # the schedule power is γ t^−power
