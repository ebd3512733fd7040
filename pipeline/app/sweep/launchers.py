"""Hydra's launchers as a sweep needs them. This leans on Hydra 1.3's internals, hence its pin."""

import os
import re
import uuid
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import psutil
from hydra.core.override_parser.types import Quote, QuotedString
from hydra.core.plugins import Plugins
from hydra.types import HydraContext, TaskFunction
from omegaconf import DictConfig, OmegaConf, flag_override

from pipeline.app.config.plan import Plan
from pipeline.app.sweep import slurm
from pipeline.app.sweep.dispatch import Launcher, WorkerLost
from pipeline.errors import InputError

JOB_KEY = "job_file"
_JOBS_PER_CORE = 3  # enough to even out the load; each costs a composition


def make_launcher(
    context: HydraContext, task_function: TaskFunction, config: DictConfig, plan: Plan
) -> Launcher:
    settings, token = config.hydra.launcher, uuid.uuid4().hex[:12]
    on_slurm = settings._target_.endswith("SlurmLauncher")
    max_jobs, n_jobs = config.hydra.sweeper.max_jobs, settings.get("n_jobs", -1)
    if max_jobs is not None and (not isinstance(max_jobs, int) or max_jobs < 1):
        raise InputError(f"hydra.sweeper.max_jobs={max_jobs} is not allowed: it must be at least 1")
    if n_jobs == 0:
        raise InputError(
            "hydra.launcher.n_jobs=0 is not allowed: give a count, or -1 for all cores"
        )

    def run(files: Sequence[Path]) -> None:
        _set(config, "hydra.sweep.dir", str(files[0].with_suffix("")).replace("${", r"\${"))
        launcher = Plugins.instance().instantiate_launcher(context, task_function, config)
        # Hexadecimal takes any path through Hydra's grammar and past its interpolation.
        overrides = [[f"+{JOB_KEY}='{os.fsencode(file).hex()}'"] for file in files]
        launch = partial(launcher.launch, overrides, initial_job_idx=0)
        try:
            returns = slurm.watching_queue(launch, settings.name) if on_slurm else launch()
        except OSError:
            raise
        except Exception as error:  # each launcher has its own exceptions
            raise WorkerLost(first_lines(error)) from None
        for job in returns:
            if isinstance(job._return_value, BaseException):  # the property would print a dump
                raise job._return_value

    if not on_slurm:
        return Launcher(run, *_local_capacity(plan, max_jobs, n_jobs), token)
    slurm.require_slurm()
    _set(config, "hydra.launcher.name", f"{settings.name}-{token}")
    max_jobs = max_jobs or slurm.MAX_JOBS
    return Launcher(run, max_jobs, max_jobs, token, slurm.cancel_command(settings.name))


def first_lines(error: BaseException) -> str:
    """An error of Hydra's or a launcher's, without the details that follow its message."""
    details = r"\n\s*(?:See https|full_key|To append|Config search|-{5}|Detailed)"
    return " ".join(re.split(details, str(error))[0].split())[:400] or type(error).__name__


def _local_capacity(plan: Plan, max_jobs: int | None, n_jobs: int) -> tuple[int, int]:
    """The most jobs, and how many run at once. Each may hold a decomposition in memory."""
    from joblib import effective_n_jobs

    workers = effective_n_jobs(n_jobs)
    peak = max(entry.point.problem.memory() for entry in plan.points)
    if peak * workers > psutil.virtual_memory().total:
        fitting = max(int(psutil.virtual_memory().total // peak), 1)
        return fitting, fitting
    return max_jobs or _JOBS_PER_CORE * workers, workers


def _set(config: DictConfig, key: str, value: str) -> None:
    """Workers compose their config again from the overrides, so it must stand in both."""
    with flag_override(config.hydra, "readonly", False):
        OmegaConf.update(config, key, value)
        config.hydra.overrides.hydra.append(
            f"{key}={QuotedString(value, Quote.single).with_quotes()}"
        )
