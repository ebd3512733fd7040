"""A released import path of `pipeline.methods.stochastic`."""

from pipeline.methods.stochastic import StochasticGradientDescent as StochasticGradientDescent
