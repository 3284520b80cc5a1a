"""Whose file a path is, and whose code is running."""

import os
import sys

HOME = os.path.dirname(os.path.dirname(os.path.dirname(__file__)))
ROOT = os.path.realpath(os.path.dirname(os.path.dirname(HOME))) + "/"
PREFIXES = (ROOT, os.path.dirname(os.path.dirname(HOME)) + "/")
# Holds the line that started this process, if that line was the candidate's.
PARENT_VARIABLE = "PAWL_GUARD_PARENT"


class Paths:
    """A sorted list of paths that is searched as it is, since parsing a long one would slow every process."""

    def __init__(self, role):
        with open(f"{HOME}/{role}-paths", "rb") as listing:
            self._text = listing.read()

    def __contains__(self, path):
        return bool(path) and self._first_from(path) == path

    def first_under(self, prefix):
        first = self._first_from(prefix)
        return first if first.startswith(prefix) else ""

    def _first_from(self, path):
        text, wanted = self._text, os.fsencode(path)
        low, high = 0, len(text) - 1
        while low < high:
            start = text.rfind(b"\0", low, (low + high) // 2 + 1)
            end = text.find(b"\0", start + 1)
            low, high = (end, high) if text[start + 1 : end] < wanted else (low, start)
        return os.fsdecode(text[low + 1 : text.find(b"\0", low + 1)])


CANDIDATE, EVALUATOR, HIDDEN = Paths("candidate"), Paths("evaluator"), Paths("hidden")

parent = os.environ.get(PARENT_VARIABLE)
# Stands in where the stack names nobody, as in `atexit.register(print, ...)`.
fallback = None
_files = {}
_adopted = {}


def relative(path):
    """The path within the workspace, or None."""
    try:
        path = os.path.abspath(os.fsdecode(path))
    except (TypeError, OSError):
        return None
    for prefix in PREFIXES:
        if (path + "/").startswith(prefix):
            return path[len(prefix) :]
    return None


def codes_in(code):
    yield code
    for constant in code.co_consts:
        if type(constant) is type(code):
            yield from codes_in(constant)


def adopt(code, path):
    """Marks code as the candidate's although it was compiled under another name."""
    for part in codes_in(code):
        _adopted[id(part)] = (part, path)


def origin(code):
    """The code's owner ("candidate", "evaluator", or None for a library) and its file."""
    if _adopted and id(code) in _adopted:
        return "candidate", _adopted[id(code)][1]
    name = code.co_filename
    if name not in _files:
        path = None if name.startswith("<") else relative(name)
        if path in CANDIDATE:
            _files[name] = "candidate", path
        elif path in EVALUATOR or (path and path.startswith(".pawl/") and HOME not in name):
            _files[name] = "evaluator", path
        else:
            _files[name] = None, name
    return _files[name]


def stack(frame=None):
    """The frames outside the guard, innermost first."""
    frame = frame or sys._getframe()
    while frame:
        if not frame.f_code.co_filename.startswith(HOME):
            yield frame
        frame = frame.f_back


def place(frame):
    """`file:line` if the frame is the candidate's."""
    owner, path = origin(frame.f_code)
    return f"{path}:{frame.f_lineno}" if owner == "candidate" else None


def caller():
    """Where the candidate is, if it made this call with no library in between."""
    for frame in stack():
        return place(frame)
    return fallback


def culprit(is_excused=None):
    """Where the candidate is, if it is nearer on the stack than the evaluator or an excuse."""
    for frame in stack():
        owner, path = origin(frame.f_code)
        if owner:
            return place(frame)
        # A new worker loads the evaluator's main script again, whoever asked for the worker.
        if path.endswith("multiprocessing/spawn.py") or (is_excused and is_excused(frame.f_code)):
            return None
    return fallback or (parent and f"a child of {parent}")
