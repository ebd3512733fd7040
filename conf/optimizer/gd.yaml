_target_: pipeline.methods.gradient_descent.GradientDescent
schedule: constant  # or inverse_sqrt (γ/√t), inverse (γ/t), or a line search: exact, backtracking
