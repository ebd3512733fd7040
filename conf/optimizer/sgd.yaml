# @package _global_
step_size: 0.25  # on least squares, the classical step is past SGD's stability limit

optimizer:
  _target_: pipeline.methods.stochastic.StochasticGradientDescent
  samples: auto       # finite_sum or fresh; auto is finite_sum, or a spectrum's exact expected loss
  schedule: constant  # or inverse_sqrt, inverse
  output: last        # or average, weighted by the steps
  batch_size: 1
  replicates: 20      # independent runs, where samples are drawn
  noise: 0.0          # the standard deviation of the label noise, on a spectrum
