"""Linear models: their data, their certified minima, and their population risk."""
