"""Runs Hydra, and connects its launchers to a sweep. All use of its private parts is here."""

import argparse
import os
import re
import shutil
import signal
import sys
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NoReturn

import hydra
import psutil
from hydra.core.global_hydra import GlobalHydra
from hydra.core.hydra_config import HydraConfig
from hydra.core.override_parser.types import Quote, QuotedString
from hydra.core.plugins import Plugins
from hydra.errors import HydraException, MissingConfigException
from hydra.initialize import get_gh_backup, restore_gh_from_backup
from hydra.types import HydraContext, TaskFunction
from omegaconf import DictConfig, OmegaConf, flag_override
from omegaconf.errors import OmegaConfBaseException

from pipeline.app import jobs
from pipeline.app.config.location import CONF
from pipeline.app.config.overrides import for_hydra, parse
from pipeline.app.config.plan import Plan, make_plan
from pipeline.app.dispatch import Launcher, WorkerLost
from pipeline.app.sweep import run_sweep
from pipeline.errors import InputError, RunError

_JOB_KEY = "job_file"
_JOBS_PER_CORE = 3  # enough to even out the load; each costs a composition
_typed: list[str] = []  # the command line as it was typed


class _Done(BaseException):
    """Carries an exit code or an error out through `hydra.main`.

    It would drop what its task returns, and print a line of its own for what the task raises.
    """


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}: see python -m pipeline --help")


def main(argv: list[str]) -> int:
    """Run one point, or with -m a sweep."""
    _typed[:] = argv
    sys.argv[1:] = _hydra_arguments(argv)
    os.environ["HYDRA_FULL_ERROR"] = "1"  # let errors through, to be worded here
    try:
        with plain_errors(), _unchecked_help():
            hydra.main(version_base="1.3", config_path=str(CONF), config_name="config")(task)()
    except _Done as done:
        if isinstance(outcome := done.args[0], Exception):
            raise outcome from None
        return int(outcome)
    return 0  # Hydra has only shown something, as for --cfg


def task(config: DictConfig) -> None:
    """Hydra's task function: a job of a multirun, or else one point in this process."""
    if _JOB_KEY in config:
        if not _typed:  # a worker: the sweep stops it, and it has nothing to say about Ctrl-C
            signal.signal(signal.SIGINT, signal.SIG_IGN)
        jobs.run_job(Path(os.fsdecode(bytes.fromhex(config[_JOB_KEY]))))
        return

    def run_here(files: Sequence[Path]) -> None:
        for file in files:
            jobs.run_job(file)

    try:
        with plain_errors():
            plan = make_plan(
                parse(HydraConfig.get().overrides.task) | {"analysis": ["point"]}, {}, []
            )
        code = run_sweep(plan, Launcher(run_here, 1, 1, uuid.uuid4().hex), _typed)
    except (InputError, RunError, OSError) as error:
        raise _Done(error) from None
    raise _Done(code)


def multirun(
    context: HydraContext, task_function: TaskFunction, config: DictConfig, arguments: list[str]
) -> NoReturn:
    plan = _plan_multirun(config, arguments)
    raise _Done(run_sweep(plan, _launcher(context, task_function, config, plan), _typed))


def plan_overrides(overrides: Sequence[str], *, sweep: bool = True) -> Plan:
    """The plan that `python -m pipeline` would make, with -m if `sweep`, for use from Python."""
    callers_own = get_gh_backup()
    GlobalHydra.instance().clear()
    try:
        with plain_errors(), hydra.initialize_config_dir(str(CONF), version_base="1.3"):
            arguments = [for_hydra(override) for override in overrides]
            if not sweep:
                return make_plan(parse(arguments), {}, [])
            chosen = [argument for argument in arguments if argument.startswith("experiment=")]
            config = hydra.compose("config", chosen, return_hydra_config=True)
            return _plan_multirun(config, arguments)
    finally:
        restore_gh_from_backup(callers_own)


def _plan_multirun(config: DictConfig, arguments: Sequence[str]) -> Plan:
    sweeper: Any = OmegaConf.to_container(config.hydra.sweeper)
    params, *cases = (
        parse(f"{key}={_unparse(values)}" for key, values in axes.items())
        for axes in (sweeper["params"], *sweeper["cases"])
    )
    return make_plan(parse(arguments), params, cases)


@contextmanager
def plain_errors() -> Iterator[None]:
    """Reword Hydra's complaints about a config as `InputError`."""
    try:
        yield
    except MissingConfigException as error:
        group, _, name = (error.missing_cfg_file or "").rpartition("/")
        if "submitit" in name:
            raise InputError("this launcher needs an extra: pip install '.[slurm]'") from None
        options = ", ".join(error.options or [])
        raise InputError(f"{group}={name} is unknown: it must be one of {options}") from None
    except (HydraException, OmegaConfBaseException) as error:
        raise InputError(_first_lines(error)) from None


def _hydra_arguments(argv: list[str]) -> list[str]:
    """Hydra wants its flags apart from the overrides; here they may come in any order."""
    parser = _Parser(add_help=False, allow_abbrev=False)
    parser.add_argument("overrides", nargs="*")
    parser.add_argument("--multirun", "-m", action="store_true")
    parser.add_argument("--resolve", action="store_true")
    parser.add_argument("--cfg", "-c", choices=["job", "hydra", "all"])
    parser.add_argument("--config-dir", "-cd")
    options = parser.parse_intermixed_args(argv)
    overrides = [for_hydra(override) for override in options.overrides]
    flags = [f"--config-dir={options.config_dir}"] if options.config_dir else []
    if options.cfg or not options.multirun:
        for key, values in parse(overrides).items():
            if len(values) > 1:
                raise InputError(f"{key} has several values: add -m to sweep them, or give one")
    if options.cfg:
        return [*overrides, *flags, f"--cfg={options.cfg}", *["--resolve"] * options.resolve]
    if len(parse(o for o in overrides if o.startswith("experiment=")).get("experiment", [])) > 1:
        raise InputError("experiment cannot be swept: give it one value")
    return [*overrides, *flags, *["--multirun"] * options.multirun]


@contextmanager
def _unchecked_help() -> Iterator[None]:
    """From Python 3.14, argparse refuses the lazy help text of one of Hydra's flags."""
    check = getattr(argparse.ArgumentParser, "_check_help", None)
    argparse.ArgumentParser._check_help = lambda *_: None  # type: ignore[attr-defined]
    try:
        yield
    finally:
        argparse.ArgumentParser._check_help = check  # type: ignore[attr-defined]


def _launcher(
    context: HydraContext, task_function: TaskFunction, config: DictConfig, plan: Plan
) -> Launcher:
    from joblib import cpu_count, effective_n_jobs

    settings, token = config.hydra.launcher, uuid.uuid4().hex[:12]
    max_jobs = config.hydra.sweeper.max_jobs or _JOBS_PER_CORE * cpu_count()
    n_jobs = settings.get("n_jobs", -1)
    if not isinstance(max_jobs, int) or max_jobs < 1 or n_jobs == 0:
        raise InputError(
            "hydra.sweeper.max_jobs must be at least 1, and hydra.launcher.n_jobs not 0"
        )
    workers, cancel_command = effective_n_jobs(n_jobs), tuple[str, ...]()
    if settings._target_.endswith("SlurmLauncher"):
        if not shutil.which("sbatch"):
            raise InputError("hydra/launcher=slurm needs Slurm's sbatch, which is not on the PATH")
        _set(config, "hydra.launcher.name", f"{settings.name}-{token}")
        workers, cancel_command = max_jobs, ("scancel", f"--name={settings.name}")
    else:
        # Each worker may hold a decomposition at the same time.
        peak = max(entry.point.problem.memory() for entry in plan.points)
        if peak * workers > psutil.virtual_memory().total:
            workers = max_jobs = max(int(psutil.virtual_memory().total // peak), 1)

    def run(files: Sequence[Path]) -> None:
        _set(config, "hydra.sweep.dir", str(files[0].with_suffix("")).replace("${", r"\${"))
        launcher = Plugins.instance().instantiate_launcher(context, task_function, config)
        # Hexadecimal takes any path through Hydra's grammar and past its interpolation.
        overrides = [[f"+{_JOB_KEY}='{os.fsencode(file).hex()}'"] for file in files]
        try:
            returns = launcher.launch(overrides, initial_job_idx=0)
        except OSError:
            raise
        except Exception as error:  # each launcher has its own exceptions
            raise WorkerLost(_first_lines(error)) from None
        for job in returns:
            if isinstance(job._return_value, BaseException):  # the property would print a dump
                raise job._return_value

    return Launcher(run, max_jobs, workers, token, cancel_command)


def _set(config: DictConfig, key: str, value: str) -> None:
    """Workers compose their config again from the overrides, so it must stand in both."""
    with flag_override(config.hydra, "readonly", False):
        OmegaConf.update(config, key, value)
        config.hydra.overrides.hydra.append(
            f"{key}={QuotedString(value, Quote.single).with_quotes()}"
        )


def _unparse(value: object) -> str:
    return "null" if value is None else str(value)


def _first_lines(error: BaseException) -> str:
    text = re.split(
        r"\n\s*(?:See https|full_key|To append|Config search|-{5}|Detailed)", str(error)
    )
    return " ".join(text[0].split())[:400] or type(error).__name__
