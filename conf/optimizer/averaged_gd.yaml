_target_: pipeline.methods.gradient_descent.AveragedGradientDescent
tail: 1.0           # the last share of the iterates that is averaged
schedule: constant  # or inverse_sqrt, inverse, power, linear, cosine, wsd
warmup: 0.0         # a share of the horizon, or from 1 up a number of steps
cooldown: 0.2       # the share of the horizon over which wsd falls to 0
power: 0.5          # the schedule power is γ t^−power
