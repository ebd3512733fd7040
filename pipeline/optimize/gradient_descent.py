"""A released import path of `pipeline.methods.gradient_descent`."""

from pipeline.methods.gradient_descent import AveragedGradientDescent as AveragedGradientDescent
from pipeline.methods.gradient_descent import GradientDescent as GradientDescent
