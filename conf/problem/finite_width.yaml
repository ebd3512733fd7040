_target_: pipeline.problems.finite_width.FiniteWidth
d: 1000             # the model's width, up to 1e12
ambient: 4.0        # the data have ambient · d coordinates
noise: 0.0          # the standard deviation of the labels' noise, which only SGD sees
L: 1.0              # the population's top eigenvalue
Delta: 1.0          # the target in its top mode
step_unit: top      # step_size=1 is γ = 1/L; with trace, it is 1 over the sum of the eigenvalues
draws: 0            # the method also runs on this many random projections
largest_draw: null  # a larger d is not drawn
