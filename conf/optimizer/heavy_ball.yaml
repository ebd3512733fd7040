_target_: pipeline.methods.momentum.HeavyBall
momentum: schedule  # (k − 1)/(k + r − 1), or a constant below 1
r: 3.0
