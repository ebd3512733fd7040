"""Commands, configuration, the sweep and its storage: all that touches Hydra, MLflow or joblib."""

import sys
from pathlib import Path


def program() -> str:
    """The tool's name as the user started it, for the commands that messages suggest."""
    return "scaling-laws" if Path(sys.argv[0]).stem == "scaling-laws" else "python -m pipeline"
