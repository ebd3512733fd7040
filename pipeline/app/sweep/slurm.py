"""What a sweep asks of Slurm itself, beside submitit. Its jobs share one unique name."""

import os
import shutil
import subprocess
import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import TypeVar

from pipeline.errors import InputError

T = TypeVar("T")

MAX_JOBS = 32
_POLL_SECONDS = 5
_EMPTY_POLLS = 3  # a shared file system may be slow to show the last job's answer


def require_slurm() -> None:
    if not shutil.which("sbatch"):
        raise InputError("hydra/launcher=slurm needs Slurm's sbatch, which is not on the PATH")


def cancel_command(job_name: str) -> tuple[str, ...]:
    return "scancel", f"--name={job_name}"


def watching_queue(launch: Callable[[], T], job_name: str) -> T:
    """Run `launch`, and raise `RuntimeError` if it is still waiting once its jobs have gone.

    submitit learns of a killed job from Slurm's accounting, and without that it waits for ever.
    """
    os.environ.setdefault("SUBMITIT_LOG_LEVEL", "ERROR")  # it would warn of that at every poll
    outcome: Future[T] = Future()

    def run() -> None:
        try:
            outcome.set_result(launch())
        except Exception as error:
            outcome.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    empty_polls = 0
    while not wait([outcome], _POLL_SECONDS).done:
        queue = subprocess.run(["squeue", "--noheader", f"--name={job_name}"], capture_output=True)
        empty_polls = 0 if queue.returncode or queue.stdout.strip() else empty_polls + 1
        if empty_polls == _EMPTY_POLLS:
            raise RuntimeError("a Slurm job ended without an answer")
    return outcome.result()
