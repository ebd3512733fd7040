# @package _global_
# every method's transition side by side, and which method ends lowest
analysis: methods

hydra:
  sweeper:
    params:
      alpha: 2
    cases:
      - optimizer: gd,nesterov,heavy_ball,averaged_gd,sgd
        beta: 0,1,3.5,6
        lambda_k: 0,0.03,0.1,0.3,1,3,10,30,60,100
        horizon: 1e12
      - optimizer: cg  # its knee comes at λk⁴ ≈ 1, so its ridges are far weaker
        beta: 0,1
        lambda_k: 0,1e-7,1e-6,1e-5
      - optimizer: cg
        optimizer.arithmetic: float64
        beta: 0,1
        lambda_k: 0
