"""Hydra accepts a sweeper only from this namespace, and imports it in every Hydra application.

So it stays thin: the work is in `pipeline.app`, which loads only when the sweeper runs.
"""

from hydra.plugins.sweeper import Sweeper
from hydra.types import HydraContext, TaskFunction
from omegaconf import DictConfig


class GridSweeper(Sweeper):
    """Checks a whole grid, then hands its unfinished points to the launcher in packed jobs."""

    def __init__(self, **settings: object) -> None:
        """The settings are read from the config, under `hydra.sweeper`."""

    def setup(
        self, *, hydra_context: HydraContext, task_function: TaskFunction, config: DictConfig
    ) -> None:
        self.hydra_context, self.task_function, self.config = hydra_context, task_function, config

    def sweep(self, arguments: list[str]) -> None:
        from pipeline.app.config.composition import multirun

        assert self.hydra_context and self.config
        multirun(self.hydra_context, self.task_function, self.config, arguments)
