"""Reads what an evaluator wrote to its result descriptor, and decides whether that is a pass."""

from __future__ import annotations

import base64
import math
import re
import signal
from typing import NamedTuple

SHOWN_FAILURES = 4
ERROR_CHARS = 400
EXITS = {
    1: "an uncaught exception",
    2: "the evaluator lacks this mode, or its arguments",
    110: "a CUDA call failed",
    111: "the evaluator found no POPCORN_FD",
    112: "validation failed",
    113: "the evaluator could not read its cases",
}
KEY = re.compile(r"check|error|(test|benchmark)(-count|\.\d+\.[\w.-]+)")
DECIDING = re.compile(r"check|\w+-count|\w+\.\d+\.(status|mean)")


class Refused(Exception):
    """The launch is no pass, for the reason given."""


class Results(NamedTuple):
    values: dict[str, str]
    # Keys that bear on the verdict, and were given two values.
    contradicted: list[str]


class Timing(NamedTuple):
    mean_ns: float
    err_ns: float | None


def parse(text: str) -> Results:
    """Messages are not escaped, so a stray line after an error is the rest of that error."""
    values: dict[str, list[str]] = {}
    contradicted: dict[str, None] = {}
    last = ""
    for line in text.split("\n"):
        key, colon, value = (part.strip() for part in line.partition(":"))
        if colon and KEY.fullmatch(key):
            if DECIDING.fullmatch(key) and values.get(key, [value]) != [value]:
                contradicted[key] = None
            values[key], last = [value], key
        elif last.endswith("error") and key:
            values[last].append(line.strip())
    return Results({key: "\n".join(lines) for key, lines in values.items()}, list(contradicted))


def require_pass(code: int, results: Results, kind: str, counts: set[int]) -> int:
    """Returns the number of cases that passed. `kind` is "test" or "benchmark"."""
    values = results.values
    faults = failures(values)
    if code != 0:
        raise Refused("\n".join([describe_exit(code), *faults]))
    if values.get("check") != "pass":
        said = f"check: {values['check'][:40]}" if "check" in values else 'no "check" line'
        raise Refused("\n".join([f"exit code 0, but {said}", *faults]))
    if faults:
        raise Refused("\n".join(["check: pass, but with failures", *faults]))
    if results.contradicted:
        raise Refused(f"{results.contradicted[0]} was reported twice, with different values")
    count = values.get(f"{kind}-count")
    if count not in map(str, counts):
        said = f"no {kind}-count" if count is None else f"{kind}-count: {count[:40]}"
        raise Refused(f"{said}, where {max(counts)} cases were sent")
    return int(count)


def describe_exit(code: int) -> str:
    if code < 0:
        return f"ended by signal {-code} ({signal.strsignal(-code)})"
    return f"exit code {code} ({EXITS[code]})" if code in EXITS else f"exit code {code}"


def failures(values: dict[str, str]) -> list[str]:
    failed = [
        key[: -len(".status")]
        for key, value in values.items()
        if key.endswith(".status") and value != "pass"
    ]
    lines = [values["error"][:ERROR_CHARS]] if "error" in values and values.get("check") != "pass" else []
    for case in failed[:SHOWN_FAILURES]:
        error = values.get(f"{case}.error", "no reason given")[:ERROR_CHARS]
        lines.append(f"failed [{values.get(f'{case}.spec', case)[:200]}]: {error}")
    if len(failed) > SHOWN_FAILURES:
        lines.append(f"and {len(failed) - SHOWN_FAILURES} more")
    return lines


def unfinished(values: dict[str, str]) -> list[str]:
    """Names the case in hand when a launch ended early, if the evaluator had announced it."""
    last = next(reversed(values), "")
    return [f"while on [{values[last][:200]}]"] if last.endswith(".spec") else []


def timings(values: dict[str, str], count: int) -> list[Timing]:
    found = []
    for index in range(count):
        key = f"benchmark.{index}.mean"
        mean_ns = positive(values.get(key, ""))
        if mean_ns is None:
            said = f"is {values[key][:40]}" if key in values else "is missing"
            raise Refused(f"{key} {said}, and must be a finite time above zero")
        found.append(Timing(mean_ns, positive(values.get(f"benchmark.{index}.err", ""))))
    return found


def positive(text: str) -> float | None:
    try:
        number = float(text)
    except ValueError:
        return None
    return number if 0 < number < math.inf else None


def rank(means: list[float], ranking: str) -> float:
    if ranking == "last" or len(means) == 1:
        return means[-1]
    if ranking == "mean":
        return math.fsum(mean / len(means) for mean in means)
    return math.exp(math.fsum(map(math.log, means)) / len(means))


def timing_line(label: str, timing: Timing) -> str:
    error = f" +-{100 * timing.err_ns / timing.mean_ns:.1f}%" if timing.err_ns else ""
    mean_us = timing.mean_ns / 1000
    return f"{label}: {mean_us:{'.0f' if mean_us >= 1000 else '.4g'}} us{error}"


def report_of(values: dict[str, str]) -> str:
    """The profile of the first case. Its base64 has `*` in place of `/`."""
    try:
        data = base64.b64decode(values.get("benchmark.0.report", "").replace("*", "/"))
    except ValueError:
        return ""
    return data.decode(errors="replace")


def squeezed(table: str, limit_chars: int) -> str:
    """Profilers draw wide tables, and coders get only so many characters."""
    rows = (re.sub(r"\s{2,}", " | ", row.strip()) for row in table.splitlines() if row.strip("-=_ \t"))
    text = "\n".join(rows)
    return text if len(text) <= limit_chars else text[:limit_chars].rsplit("\n", 1)[0]
