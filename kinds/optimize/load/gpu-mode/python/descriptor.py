"""Starts an evaluator with a result descriptor, and drains that while it runs."""

from __future__ import annotations

import os
import select
import subprocess
import time
from typing import NamedTuple

LIMIT_MIB = 4
# A child that outlives the evaluator can hold the pipe open, so its end is no sign of the exit.
POLL_SECONDS = 0.1


class Ran(NamedTuple):
    code: int
    text: str
    # Why the process was killed, if it was.
    stopped: str | None


def run(argv: list[str], variables: dict[str, str], timeout_seconds: float) -> Ran:
    """Both of the process's streams go to stderr, which keeps stdout for the runner's verdict."""
    reader, writer = os.pipe()
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("POPCORN_")}
    process = subprocess.Popen(
        argv,
        env={**inherited, **variables, "POPCORN_FD": str(writer)},
        stdin=subprocess.DEVNULL,
        stdout=2,
        pass_fds=[writer],
    )
    os.close(writer)
    data = bytearray()
    try:
        stopped = drain(process, reader, data, time.monotonic() + timeout_seconds)
    except subprocess.TimeoutExpired:
        stopped = f"timed out after {timeout_seconds:g} s"
    finally:
        process.kill()
        os.close(reader)
    return Ran(process.wait(), data.decode(errors="replace"), stopped)


def drain(process: subprocess.Popen, reader: int, data: bytearray, deadline: float) -> str | None:
    while len(data) <= LIMIT_MIB << 20:
        has_exited = process.poll() is not None
        left_seconds = deadline - time.monotonic()
        if left_seconds <= 0 and not has_exited:
            raise subprocess.TimeoutExpired(process.args, 0)
        if select.select([reader], [], [], 0 if has_exited else POLL_SECONDS)[0]:
            chunk = os.read(reader, 1 << 16)
            data += chunk
            if not chunk:
                process.wait(left_seconds)
                return None
        elif has_exited:
            return None
    return f"wrote more than {LIMIT_MIB} MiB of results"
