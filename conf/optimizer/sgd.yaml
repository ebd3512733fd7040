# @package _global_
step_size: 0.25  # on least squares, the classical step is past SGD's stability limit

optimizer:
  _target_: pipeline.methods.stochastic.StochasticGradientDescent
  samples: auto       # finite_sum or fresh; auto is finite_sum, or a spectrum's exact expected loss
  schedule: constant  # or inverse_sqrt, inverse, power, linear, cosine, wsd
  warmup: 0.0         # a share of the horizon, or from 1 up a number of steps
  cooldown: 0.2       # the share of the horizon over which wsd falls to 0
  power: 0.5          # the schedule power is γ t^−power
  momentum: 0.0       # the heavy ball's; it lengthens the step by 1/(1 − momentum)
  output: last        # or average, weighted by the steps
  batch_size: 1
  replicates: 20      # independent runs, where samples are drawn
  noise: 0.0          # the standard deviation of the label noise, on a spectrum
