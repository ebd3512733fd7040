_target_: pipeline.methods.gradient_descent.GradientDescent
schedule: constant  # or inverse_sqrt, inverse, power, linear, cosine, wsd; or a line search: exact, backtracking
warmup: 0.0         # a share of the horizon, or from 1 up a number of steps
cooldown: 0.2       # the share of the horizon over which wsd falls to 0
power: 0.5          # the schedule power is γ t^−power
