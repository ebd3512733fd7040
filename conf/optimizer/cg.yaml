# @package _global_
horizon: 500  # a step of exact conjugate gradients costs more with each step before it

optimizer:
  _target_: pipeline.methods.conjugate_gradients.ConjugateGradients
  arithmetic: exact  # or float64
