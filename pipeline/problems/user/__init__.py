"""From a user's table, arrays or Hessian to a quadratic problem."""
