"""How many iterations a user's own least-squares problem or Hessian will need."""

from pipeline.forecasting.api import forecast
from pipeline.forecasting.result import Forecast

__all__ = ["Forecast", "forecast"]
