# @package _global_
# the exponents of momentum and of averaging
analysis: acceleration
lambda_k: 0.0
horizon: 100000

hydra:
  sweeper:
    params:
      optimizer: gd,nesterov,heavy_ball,averaged_gd
      beta: -0.5,0,0.5,1,2,3,4,5,6  # at α = 2, ω runs from 0.25 to 3.5
