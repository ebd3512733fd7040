_target_: pipeline.methods.subgradient.Subgradient
schedule: inverse_sqrt  # or constant, inverse, power, linear, cosine, wsd
warmup: 0.0             # a share of the horizon, or from 1 up a number of steps
cooldown: 0.2           # the share of the horizon over which wsd falls to 0
power: 0.5              # the schedule power is γ t^−power
output: best            # or average, weighted by the steps
radius: inf             # project on the ball of this many times R around θ₀
