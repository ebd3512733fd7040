"""A problem whose points raise, kill their worker or wait, as environment variables say."""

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
        while chosen == os.environ.get("WAIT_AT") and not Path("go").exists():
            time.sleep(0.05)
        return super().build(at, resolution, prepared)
