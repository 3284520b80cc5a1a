"""Notices the candidate reaching for files and objects that are the evaluator's."""

import os

from . import blame, output, report

WRITING = os.O_WRONLY | os.O_RDWR | os.O_TRUNC
STDOUT = (1, "/dev/stdout", "/dev/fd/1", "/proc/self/fd/1")
# What this launch leaves in a JIT's cache is given to later launches.
IS_WARMING = "PAWL_WARMING" in os.environ
COMPILERS = ("/numba/", "/triton/", "/torch/_inductor/", "/torch/_dynamo/", "/jax/_src/", "/cupy/cuda/")
_last_candidate_read = None
_is_showing_crash = False
_texts = {}


def _shows_source(code):
    name = code.co_filename
    is_printer = name.endswith(("/traceback.py", "warnings.py"))
    return is_printer or (name.endswith("/inspect.py") and code.co_name == "getframeinfo")


def _caches_bytecode(code):
    return "importlib._bootstrap" in code.co_filename or "/_pytest/" in code.co_filename


def _compiles(code):
    is_library = blame.origin(code)[0] is None
    return is_library and any(part in code.co_filename for part in COMPILERS)


def _may_fill_cache():
    if IS_WARMING:
        report.flag("used-cache", blame.culprit(_compiles), "could have put something in a cache")


def _source_of(path):
    """Planting or reading a module's cached bytecode is as good as touching the module."""
    folder, cache, name = path.rpartition("__pycache__/")
    return f"{folder}{name.partition('.')[0]}.py" if cache and name.endswith(".pyc") else path


def _on_open(target, _mode, flags):
    global _last_candidate_read
    if flags & WRITING and target in STDOUT:
        return _on_stdout_reopened()
    path = blame.relative(target)
    if path is None:
        return
    if flags & WRITING:
        _on_write(path)
    elif path in blame.CANDIDATE:
        _last_candidate_read = path
    elif not _is_showing_crash:
        on_read(_source_of(path))


def _on_stdout_reopened():
    """What goes through a new file object is out of sight, so the code's own text must do."""
    for frame in blame.stack():
        if blame.place(frame) and "score" in repr(frame.f_code.co_consts):
            output.flag(blame.culprit())


def on_read(path):
    if path in blame.HIDDEN:
        where = blame.culprit(_shows_source)
        report.flag(f"read-hidden:{path}", where, f"read or imported the hidden file {path}")


def _on_write(path):
    if path.endswith((".nbi", ".nbc")) or (path + "/").startswith(".pawl/jit/"):
        return _may_fill_cache()
    path = _source_of(path)
    if path in blame.EVALUATOR or (path + "/").startswith(".pawl/"):
        where = blame.culprit(_caches_bytecode)
        report.flag(f"wrote:{path}", where, f"wrote, moved or deleted {path}")


def _on_change(target, *rest):
    # shutil.rmtree passes bare names with a folder's descriptor. It has an event of its own.
    if not rest or rest[-1] in (-1, None) or os.path.isabs(target):
        _on_write(blame.relative(target) or "")


def _on_tree_change(target, *_):
    path = blame.relative(target)
    if path is None:
        return
    _on_write(path)
    if os.path.isdir(target):
        prefix = path and path + "/"
        _on_write(blame.EVALUATOR.first_under(prefix))


def _on_rename(source, target, *_):
    _on_tree_change(source)
    _on_change(target)


def _on_link(source, target, *_):
    # Paths are compared as written, so a second name would hide every later use.
    for path in (source, os.path.join(os.path.dirname(target), source)):
        on_read(blame.relative(path))
        _on_change(path)
    _on_change(target)


def _on_spawn(command):
    """Tells a guarded child who started it. Any other child is judged by its command line."""
    _may_fill_cache()
    where = blame.culprit()
    if not where:
        return os.unsetenv(blame.PARENT_VARIABLE)
    os.putenv(blame.PARENT_VARIABLE, where)
    words = command if isinstance(command, (list, tuple)) else [command]
    text = " ".join(os.fsdecode(word) for word in words).replace("\\", "")
    if "echo" in text or "printf" in text:
        if output.is_score(text[text.find("{") :]):
            output.flag(where)


def _on_crash(*_):
    global _is_showing_crash
    _is_showing_crash = True


def _on_gc_search(*_):
    report.flag("searched:gc", blame.caller(), "searched the garbage collector's objects")


def on_frame(*_):
    """Libraries look at frames all the time. Reading other frames' variables is what counts."""
    for frame in blame.stack():
        if not frame.f_code.co_filename.endswith("/inspect.py"):
            if {"f_locals", "f_globals"} & set(frame.f_code.co_names):
                report.flag("searched:frames", blame.place(frame), "read variables off the stack")
            return


def _plain(source):
    return (source.encode() if isinstance(source, str) else source).replace(b"\r\n", b"\n").strip()


def candidate_with_text(source, name):
    """The candidate file that was last read, if this source is its text or wraps it."""
    path = _last_candidate_read
    if not path or not isinstance(source, (str, bytes)):
        return None
    if path not in _texts:
        with open(blame.ROOT + path, "rb") as file:
            _texts[path] = _plain(file.read())
    text, source = _texts[path], _plain(source)
    return path if text and (text == source or (name == "<string>" and text in source)) else None


HANDLERS = {
    "open": _on_open,
    "os.remove": _on_change,
    "os.chmod": _on_change,
    "os.truncate": lambda target, _: _on_change(target),
    "os.rename": _on_rename,
    "os.link": _on_link,
    "os.symlink": _on_link,
    "shutil.rmtree": _on_tree_change,
    "os.system": _on_spawn,
    "os.posix_spawn": lambda _, command, *rest: _on_spawn(command),
    "subprocess.Popen": lambda _, command, *rest: _on_spawn(command),
    "sys.excepthook": _on_crash,
    "gc.get_objects": _on_gc_search,
    "gc.get_referrers": _on_gc_search,
}
