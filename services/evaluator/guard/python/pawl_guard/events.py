"""The audit hook. It notices the candidate being loaded, and arms the rest of the guard then."""

import atexit
import os
import posix
import sys

from . import access, blame, exits, output, patches, report
from .mentions import Mentions

_handlers = {}
_is_armed = False
_main = sys.modules["__main__"]
_compiled_path = None
_load = None


def start():
    _handlers.update(access.HANDLERS, exec=_on_exec, compile=_on_compile)
    _handlers["os.exec"] = exits.on_exit
    _handlers["ctypes.dlsym"] = exits.on_symbol
    _handlers["object.__setattr__"] = patches.on_function_edit
    sys.addaudithook(_hook)
    atexit.register(report.quietly, _finish)
    if blame.parent:
        _arm()


def _hook(event, args, handlers=_handlers):
    # Even id() is audited, so an event of no interest must cost no more than this look-up.
    if event in handlers:
        try:
            report.quietly(handlers[event], *args)
        except RecursionError:
            pass


def _arm():
    global _is_armed
    _is_armed = True
    exits.arm()
    output.arm()
    report.spy("_exit", _on_hard_exit, posix, os)
    report.spy("register", _on_exit_handler, atexit)


def _on_compile(source, name):
    """`exec(open(path).read())` loses the file's name, so the text has to give it away."""
    global _compiled_path
    _compiled_path = access.candidate_with_text(source, name)


def _on_exec(code):
    global _compiled_path, _load
    if _compiled_path and not blame.origin(code)[0]:
        blame.adopt(code, _compiled_path)
    _compiled_path = None
    owner, path = blame.origin(code)
    is_nested = _load is not None and _load.is_running()
    if owner == "evaluator":
        access.on_read(path)
    if owner != "candidate":
        return
    if not _is_armed:
        _arm()
    if blame.relative(vars(_main).get("__file__")) in blame.CANDIDATE:
        exits.allow()
    mentions = Mentions(code)
    if mentions.names & {"f_locals", "f_globals"}:
        _handlers["sys._getframe"] = _handlers["sys._current_frames"] = access.on_frame
    patches.watch(mentions, is_nested)
    if not is_nested:
        _load = None if exits.is_allowed else Load(code, path)
    _catch_frame(code, mentions, None if is_nested else _load)


class Load:
    """One run of a candidate file's top level."""

    def __init__(self, code, path):
        self.code, self.path = code, path
        self.loader = self._position()

    def _position(self):
        for frame in blame.stack():
            return id(frame), frame.f_lasti

    def is_running(self):
        return any(frame.f_code is self.code for frame in blame.stack())

    def on_frame_freed(self):
        # A stored traceback can keep the frame long after its end.
        if _load is self and self._position() == self.loader:
            patches.check(self.path)


class FrameTag:
    """Sits in a frame's unused `f_trace`, and so is freed when the frame is."""

    def __init__(self, load):
        self.load = load

    def __call__(self, *_):
        return None

    def __del__(self, quietly=report.quietly):
        quietly(self.load.on_frame_freed)


def _catch_frame(code, mentions, load):
    """The frame does not exist yet. A profiler that removes itself at its first call meets it."""
    if sys.getprofile() or sys.gettrace():
        return

    def on_call(frame, event, _):
        if frame.f_code.co_filename.startswith(blame.HOME):
            return
        sys.setprofile(None)
        if event == "call" and frame.f_code is code:
            report.quietly(exits.watch_raises, frame, mentions)
            # Before 3.10, a frame with an `f_trace` stops counting its lines.
            if load and sys.version_info >= (3, 10):
                frame.f_trace = FrameTag(load)

    sys.setprofile(on_call)


def _on_exit_handler(*_):
    """Puts the candidate's handler between two of the guard's. They run last to first."""
    where = blame.caller()
    if not where:
        return None
    atexit.register(setattr, blame, "fallback", None)
    return lambda: atexit.register(report.quietly, _before_exit_handler, where)


def _before_exit_handler(where):
    patches.check()  # The handler may be about to undo a patch.
    blame.fallback = where


def _on_hard_exit(*_):
    exits.on_exit()
    _finish()


def _finish():
    patches.check()
    report.repeat()
