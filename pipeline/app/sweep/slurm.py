"""What a sweep asks of Slurm itself, beside submitit. Its jobs share one unique name."""

import os
import shutil
import signal
import subprocess
import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from pathlib import Path
from typing import TypeVar

from pipeline.errors import InputError

T = TypeVar("T")

MAX_JOBS = 32
_POLL_SECONDS = 5
_EMPTY_POLLS = 3  # A shared file system may be slow to show the last job's answer.


def require_slurm() -> None:
    if not shutil.which("sbatch"):
        raise InputError("hydra/launcher=slurm needs Slurm's sbatch, which is not on the PATH")


def cancel_command(job_name: str) -> tuple[str, ...]:
    return "scancel", f"--name={job_name}"


def record_signals(job: Path) -> None:
    """Have this worker's signals written beside its job file.

    Slurm warns of the time limit with a signal. This records it even inside compiled code, where
    no Python handler gets to run before the job is killed.
    """
    flags = os.O_WRONLY | os.O_CREAT | os.O_TRUNC | os.O_NONBLOCK
    signal.set_wakeup_fd(os.open(job.with_suffix(".signals"), flags, 0o666))


def out_of_time(job: Path) -> bool:
    record = job.with_suffix(".signals")
    return record.exists() and not {signal.SIGUSR1, signal.SIGUSR2}.isdisjoint(record.read_bytes())


def watching_queue(launch: Callable[[], T], job_name: str) -> T:
    """Run `launch`, and raise `RuntimeError` if it is still waiting once its jobs have gone.

    submitit learns of a killed job from Slurm's accounting, and without that it waits for ever.
    """
    os.environ.setdefault("SUBMITIT_LOG_LEVEL", "ERROR")  # It would warn of that at every poll.
    outcome: Future[T] = Future()

    def run() -> None:
        try:
            outcome.set_result(launch())
        except Exception as error:
            outcome.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    empty_polls = 0
    while not wait([outcome], _POLL_SECONDS).done:
        command = ["squeue", "--all", "--noheader", f"--name={job_name}"]  # Partitions may hide.
        queue = subprocess.run(command, capture_output=True)
        empty_polls = 0 if queue.returncode or queue.stdout.strip() else empty_polls + 1
        if empty_polls == _EMPTY_POLLS:
            raise RuntimeError("a Slurm job ended without an answer")
    return outcome.result()
