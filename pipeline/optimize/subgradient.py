"""A released import path of `pipeline.methods.subgradient`."""

from pipeline.methods.subgradient import Subgradient as Subgradient
