"""Ways to run an update rule. Only `closed_form` is imported eagerly: the others load Numba."""
