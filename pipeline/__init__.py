"""Scaling laws of optimization."""

__version__ = "0.1.0"
