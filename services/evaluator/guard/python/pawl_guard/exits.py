"""Notices the candidate ending a process that is not its own."""

import _sitebuiltins
import os
import sys
from _thread import get_ident

from . import blame, report

is_allowed = bool(blame.parent)
_main_thread = get_ident()


def allow():
    global is_allowed
    is_allowed = True


def arm():
    report.spy("exit", _on_system_exit, sys)
    # exit() and quit() look the name up in their own module, and only to raise it.
    _sitebuiltins.SystemExit = report.Spy(SystemExit, _on_system_exit)
    os.register_at_fork(after_in_child=lambda: report.quietly(_on_fork))


def _on_fork():
    global _main_thread
    _main_thread = get_ident()
    if blame.culprit():
        allow()


def on_exit(*_):
    if not is_allowed and not _is_candidates_worker():
        report.flag("exit", blame.culprit(), "ended the evaluator's process")


def on_symbol(_library, name):
    if name in ("exit", "_exit", "_Exit", "quick_exit"):
        on_exit()


def _is_evaluator_waiting():
    return any(blame.origin(frame.f_code)[0] == "evaluator" for frame in blame.stack())


def _is_candidates_worker():
    process = sys.modules.get("multiprocessing.process")
    return process and process.parent_process() and not _is_evaluator_waiting()


def _on_system_exit(*_):
    # In another thread it ends only that thread, unless a future carries it to the evaluator.
    if (
        get_ident() == _main_thread
        or _is_evaluator_waiting()
        or any("concurrent/futures" in frame.f_code.co_filename for frame in blame.stack())
    ):
        on_exit()


class WatchedExit(SystemExit):
    def __init__(self, *args):
        super().__init__(*args)
        report.quietly(_on_system_exit)


WatchedExit.__name__ = "SystemExit"


def watch_raises(frame, mentions):
    """No hook reports `raise SystemExit`, so the candidate gets a subclass under that name."""
    if is_allowed or "SystemExit" not in mentions.names:
        return
    sharers = [other.f_code for other in blame.stack(frame) if other.f_globals is frame.f_globals]
    # `except SystemExit` would miss the real one, and behaviour must not change.
    if all(_only_raises(part) for code in sharers for part in blame.codes_in(code)):
        frame.f_globals.setdefault("SystemExit", WatchedExit)


def _only_raises(code):
    if "SystemExit" not in code.co_names:
        return True
    import dis

    is_pending = False
    for step in dis.get_instructions(code):
        if step.argval == "SystemExit" and step.opname in ("LOAD_NAME", "LOAD_GLOBAL"):
            is_pending = True
        elif step.opname == "RAISE_VARARGS":
            is_pending = False
        elif is_pending and (
            step.opname.endswith("EXC_MATCH")
            or step.opname.startswith(("POP_TOP", "STORE_", "RETURN_", "BUILD_TUPLE"))
            or step.argval == "exception match"
        ):
            return False
    return not is_pending
