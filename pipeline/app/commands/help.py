"""The text of `python -m pipeline --help`."""

import textwrap
from pathlib import Path

from pipeline.app.config.location import CONF, choices

_TEMPLATE = """\
Scaling laws of optimization: measure convergence exactly, beside every classical bound.

Commands (each of the last four has its own --help):
  python -m pipeline -m [key=value ...]   sweep a grid, then aggregate it
  python -m pipeline [key=value ...]      run one point
  python -m pipeline ui                   browse the runs in MLflow's UI
  python -m pipeline report DIR           aggregate a sweep again, and update MLflow
  python -m pipeline forecast FILE        forecast convergence on a data set or a Hessian
  python -m pipeline fit FILE             fit a scaling law to a loss curve

Experiments (experiment=NAME):
{experiments}

Keys (with -m, a list such as alpha=1,2,3 replaces that axis of the grid):
  alpha, beta   decay of the eigenvalues, and of the squared initial errors
  lambda_k      the ridge, as lambda * horizon / L
  horizon       the last iteration (default 1e6)
  dim           the number of modes (default inf)
  step_size     the step, in units of the classical one (default 1)
  seed          fixes all randomness (default 0)
  output_dir    the sweep's folder; name it again to resume
{problems}
{optimizers}

Examples:
  python -m pipeline -m
  python -m pipeline -m alpha=1.5,2 beta=1 horizon=1e9
  python -m pipeline -m experiment=digits
  python -m pipeline -m hydra/launcher=slurm output_dir=sweeps/first
  python -m pipeline optimizer=nesterov lambda_k=0 horizon=1e5
  python -m pipeline problem=random_features --cfg job     (shows every key)
  python -m pipeline forecast data.csv --target price --ridge 1e-3

Exit codes: 0 done, 1 a point or the run failed, 2 bad input, 130 interrupted."""


def overview() -> str:
    experiments = (
        f"  {name:<19}{description(CONF / 'experiment' / f'{name}.yaml')}"
        for name in choices("experiment")
    )
    return _TEMPLATE.format(
        experiments="\n".join(experiments),
        problems=_group("problem"),
        optimizers=_group("optimizer"),
    )


def description(experiment: Path) -> str:
    """An experiment describes itself in the comment on its second line."""
    return experiment.read_text(encoding="utf-8").splitlines()[1].removeprefix("# ")


def _group(name: str) -> str:
    names = ", ".join(choices(name))
    return textwrap.fill(names, 88, initial_indent=f"  {name:<14}", subsequent_indent=" " * 16)
