"""Runs Hydra on the command line, and turns what it composes into a plan and a sweep."""

import argparse
import os
import signal
import sys
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NoReturn

import hydra
from hydra.core.global_hydra import GlobalHydra
from hydra.core.hydra_config import HydraConfig
from hydra.errors import HydraException, MissingConfigException
from hydra.initialize import get_gh_backup, restore_gh_from_backup
from hydra.types import HydraContext, TaskFunction
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from pipeline.app.config.location import CONF
from pipeline.app.config.overrides import for_hydra, parse
from pipeline.app.config.plan import Plan, make_plan
from pipeline.app.sweep import jobs
from pipeline.app.sweep.dispatch import Launcher
from pipeline.app.sweep.launchers import JOB_KEY, first_lines, make_launcher
from pipeline.app.sweep.run import run_sweep
from pipeline.errors import InputError, RunError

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
    if JOB_KEY in config:
        if not _typed:  # a worker: the sweep stops it, and it has nothing to say about Ctrl-C
            signal.signal(signal.SIGINT, signal.SIG_IGN)
        jobs.run_job(Path(os.fsdecode(bytes.fromhex(config[JOB_KEY]))))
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
    raise _Done(run_sweep(plan, make_launcher(context, task_function, config, plan), _typed))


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
        raise InputError(first_lines(error)) from None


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


def _unparse(value: object) -> str:
    return "null" if value is None else str(value)
