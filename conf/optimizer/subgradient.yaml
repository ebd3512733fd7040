_target_: pipeline.methods.subgradient.Subgradient
schedule: inverse_sqrt  # or constant, inverse
output: best            # or average, weighted by the steps
radius: inf             # project on the ball of this many times R around θ₀
