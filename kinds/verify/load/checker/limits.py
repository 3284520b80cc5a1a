"""Bounds on the checker's work. Time is the process's own, so a busy machine gives the same answers."""
from __future__ import annotations

import math
import resource
import signal
import time
from typing import Callable, TypeVar

from statement import Malformed

Result = TypeVar("Result")


class OutOfTime(BaseException):
    """It is no Exception, since SymPy catches those."""


def limit_processor_time(seconds: float) -> None:
    """The last resort, for work inside a library that no signal's handler can interrupt."""
    most = math.ceil(seconds + time.process_time())
    resource.setrlimit(resource.RLIMIT_CPU, (most, most))


def interrupt(*_: object) -> None:
    raise OutOfTime


def attempt(seconds: float, work: Callable[[], Result]) -> Result | None:
    """None if the work takes too long, or meets something that SymPy cannot do. Attempts do not nest."""
    if seconds <= 0:
        return None
    signal.signal(signal.SIGPROF, interrupt)
    try:
        try:
            signal.setitimer(signal.ITIMER_PROF, seconds, 0.2)
            return work()
        finally:
            signal.setitimer(signal.ITIMER_PROF, 0)
    except Malformed:
        raise
    except (OutOfTime, Exception):
        return None


class Budget:
    def __init__(self, seconds: float) -> None:
        self.end = time.process_time() + seconds

    def left(self) -> float:
        return self.end - time.process_time()
