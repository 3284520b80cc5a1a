"""What the runners share, above all a stdout that carries the score line and nothing else."""

from __future__ import annotations

import argparse
import importlib.util
import json
import math
import numbers
import os
import sys
import tempfile
import traceback
from types import ModuleType
from typing import Any, Callable, NamedTuple, NoReturn

FEEDBACK_BYTES = 8_000
METRIC_COUNT = 64
NAME_LENGTH = 64


class Rejected(Exception):
    """The candidate earns no score, for the reason given."""


class Outcome(NamedTuple):
    score: float
    metrics: dict[str, Any]
    notes: dict[str, Any]


def launch(evaluate: Callable[[], Outcome]) -> None:
    """Prints the score line, or exits 1 with the reason as the last line of stderr."""
    score_fd = os.dup(1)
    os.dup2(2, 1)
    sys.stdout.reconfigure(line_buffering=True)
    # The evaluator's own subprocesses need the stand-ins too.
    paths = [os.path.dirname(os.path.abspath(__file__)), os.environ.get("PYTHONPATH")]
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, paths))
    sys.path[:0] = [paths[0], os.getcwd()]
    try:
        line = score_line(evaluate())
    except Rejected as rejection:
        fail(str(rejection))
    except BaseException as error:
        traceback.print_exc()
        fail(f"the evaluation raised {type(error).__name__}: {error}")
    with os.fdopen(score_fd, "w") as stdout:
        print(line, file=stdout)


def fail(reason: str) -> NoReturn:
    for stream in (sys.__stdout__, sys.__stderr__):
        if not stream.closed:
            stream.flush()
    os.write(2, f"\n{clip(' '.join(reason.split()), 1_000)}\n".encode())
    # No exit handler or stray thread may print after the reason.
    os._exit(1)


def load_module(name: str, path: str) -> ModuleType:
    spec = importlib.util.spec_from_file_location(name, os.path.abspath(path))
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def evolve_parser(description: str) -> argparse.ArgumentParser:
    """The arguments of a runner that gives one program to one evaluator."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("candidate")
    parser.add_argument("--evaluator", required=True)
    parser.add_argument("--metric", required=True)
    parser.add_argument("--pack", metavar="FILE:FUNCTION")
    return parser


def program_path(options: argparse.Namespace) -> str:
    """The candidate's path, or that of the one text which the problem's own function makes of it."""
    path = os.path.abspath(options.candidate)
    if not options.pack:
        return path
    file, _, function = options.pack.rpartition(":")
    text = getattr(load_module("pawl_pack", file), function)(path)
    if not isinstance(text, str):
        raise Rejected(f"{options.pack} returned {type(text).__name__}, not the program's text")
    with tempfile.NamedTemporaryFile("w", encoding="utf-8", suffix=".txt", delete=False) as packed:
        packed.write(text)
    return packed.name


def is_number(value: Any) -> bool:
    return isinstance(value, numbers.Real) and not isinstance(value, bool)


def main_metric(name: str, metrics: dict[str, Any]) -> float:
    if name not in metrics:
        present = ", ".join(str(key) for key, value in metrics.items() if is_number(value))
        raise Rejected(
            f'the evaluator gave no metric "{name}". Its metrics are: {present or "none"}. '
            "Name one in the run file, as peer: {metric: NAME}."
        )
    if not is_number(metrics[name]) or not math.isfinite(metrics[name]):
        raise Rejected(f'the metric "{name}" is {metrics[name]!r}, not a finite number')
    return float(metrics[name])


def score_line(outcome: Outcome) -> str:
    others = [
        (str(name)[:NAME_LENGTH], float(value))
        for name, value in outcome.metrics.items()
        if name not in ("score", "feedback") and is_number(value) and math.isfinite(value)
    ]
    line = {"score": outcome.score, "feedback": feedback(outcome.notes)}
    return json.dumps({**line, **dict(others[:METRIC_COUNT])})


def feedback(notes: dict[str, Any]) -> str:
    """One entry for each note. Short ones are kept whole, and long ones share the room left."""
    entries = [f"{name}: {as_text(value)}" for name, value in notes.items()]
    room = FEEDBACK_BYTES
    shortest_first = sorted(range(len(entries)), key=lambda index: len(entries[index]))
    for done, index in enumerate(shortest_first):
        entries[index] = clip(entries[index], max(room // (len(entries) - done) - 1, 16))
        room -= len(entries[index].encode()) + 1
    return clip("\n".join(entries), FEEDBACK_BYTES)


def as_text(value: Any) -> str:
    if not isinstance(value, bytes):
        return str(value)
    try:
        return value.decode()
    except UnicodeDecodeError:
        return f"({len(value)} bytes of binary data)"


def clip(text: str, limit_bytes: int) -> str:
    data = text.encode(errors="replace")
    if len(data) <= limit_bytes:
        return data.decode()
    return data[: limit_bytes - 3].decode(errors="ignore") + "..."
