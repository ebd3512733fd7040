"""A released import path of `pipeline.methods.base`."""

from pipeline.methods.base import Method as Method
