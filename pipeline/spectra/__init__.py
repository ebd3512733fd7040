"""How a spectrum is got: by quadrature, by one decomposition, or by Lanczos's recurrence."""
