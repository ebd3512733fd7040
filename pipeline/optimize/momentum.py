"""A released import path of `pipeline.methods.momentum`."""

from pipeline.methods.momentum import HeavyBall as HeavyBall
from pipeline.methods.momentum import Nesterov as Nesterov
