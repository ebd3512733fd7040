"""Stage 4. A bound or a law takes a `Run`, and returns a `Comparison` or raises `Inapplicable`."""
