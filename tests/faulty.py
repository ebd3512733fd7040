"""A problem whose points raise, kill their worker, time out or wait, as the environment says."""

import os
import signal
import time
from pathlib import Path

from pipeline.problems.power_law import PowerLaw


class Faulty(PowerLaw):
    def build(self, at, resolution, prepared):
        chosen = f"{at.lambda_k:g}"
        if chosen == os.environ.get("RAISE_AT"):
            raise ZeroDivisionError("a fault in this point")
        if chosen == os.environ.get("DIE_AT"):
            os.kill(os.getpid(), signal.SIGKILL)
        if chosen == os.environ.get("TIME_OUT_AT"):
            signal.raise_signal(signal.SIGUSR2)  # Slurm's warning, which submitit asks for
        while chosen == os.environ.get("WAIT_AT") and not Path("go").exists():
            time.sleep(0.05)
        return super().build(at, resolution, prepared)
