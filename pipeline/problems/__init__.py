"""Stage 1: each problem builds a `Spectrum` or an `Objective`."""
