"""Commands, configuration, the sweep and its storage: all that touches Hydra, MLflow or joblib."""
