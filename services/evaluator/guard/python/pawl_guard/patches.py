"""
Notices the candidate replacing what the evaluator relies on.

Snapshots cost nothing while the program runs, but miss a patch that is undone in time. So a module
whose attribute the candidate's code visibly assigns is also given a class that reports it.
"""

import builtins
import sys

from . import blame, report

LIBRARIES = """time timeit datetime resource builtins json json.encoder math statistics random
    operator unittest unittest.case numpy numpy.testing numpy.linalg numpy.random pytest
    torch.cuda""".split()
# A class of its own slows every `math.sqrt`, so in these modules only comparisons earn one.
HOT = {"builtins", "math", "random", "operator", "numpy", "numpy.linalg", "numpy.random"}
WITH_CLASSES = {"json", "random", "timeit", "torch.cuda", "unittest"}
COMPARISONS = {"isclose", "allclose", "array_equal", "isfinite", "isnan", "fabs", "abs", "print"}

Module, Function = type(sys), type(report.flag)
_BUILTINS = frozenset(vars(builtins))
_modules = {}
_spaces = []
_seen_names = set()
_stdout = _stdout_write = None
_has_candidate_run = False


def watch(mentions, is_nested):
    """Called just before a candidate file runs."""
    global _stdout, _stdout_write, _has_candidate_run
    if not is_nested:
        _stdout = sys.stdout
        _stdout_write = _stdout_write or getattr(sys.__stdout__, "write", None)
    _take_in_modules()
    _has_candidate_run = True
    for name, (module, path) in _modules.items():
        _watch_live(name, module, path, mentions)


def _take_in_modules():
    for name, module in list(sys.modules.items()):
        if name in _seen_names or not issubclass(type(module), Module):
            continue
        _seen_names.add(name)
        file = Module.__getattribute__(module, "__dict__").get("__file__")
        is_local = type(file) is str and (file.startswith(blame.PREFIXES) or file[:1] != "/")
        path = blame.relative(file) if is_local else None
        if path in blame.EVALUATOR or (name in LIBRARIES and module.__spec__):
            if not any(module is known for known, _ in _modules.values()):
                _take_in(name, module, path if path in blame.EVALUATOR else None)


def _take_in(name, module, path):
    _modules[name] = module, path
    space = vars(module)
    # An evaluator's variables change as it runs. What it defined or imported does not.
    kept = {key: value for key, value in space.items() if _is_fixed(key, value, path)}
    _add_space(name, space, kept, path)
    if not path and name not in WITH_CLASSES:
        return
    package = name.partition(".")[0]
    for key, value in kept.items():
        if isinstance(value, type) and str(value.__module__).startswith(package):
            methods = {field: item for field, item in vars(value).items() if callable(item)}
            _add_space(f"{name}.{key}", vars(value), methods, None)


def _add_space(name, space, kept, path):
    if _has_candidate_run and not path:
        # Imported since the last look, so the snapshot may already hold the patch.
        for key, value in kept.items():
            _sign(f"{name}.{key}", _defined_at(value))
    _spaces.append((name, space, kept, path))


def _is_fixed(key, value, path):
    if key.startswith("__") or key == "_":
        return False
    if not path:
        return callable(value)
    if type(value) is Function and blame.origin(value.__code__)[0] == "candidate":
        return False
    if type(value) is Function or issubclass(type(value), type):
        return value.__name__ == key
    if type(value) is type(len):
        return value.__name__ == key or value.__module__ == "time"
    return type(value) is Module


def _code_of(value):
    for name in ("__func__", "func", "__wrapped__"):
        if type(value) is not Function and type(value).__module__ in ("builtins", "functools"):
            value = getattr(value, name, value)
    if type(value) is Function:
        return value.__code__
    kind = value if isinstance(value, type) else type(value)
    return next((item.__code__ for item in vars(kind).values() if type(item) is Function), None)


def _defined_at(value):
    code = _code_of(value)
    owner, path = blame.origin(code) if code else (None, None)
    return f"{path}:{code.co_firstlineno}" if owner == "candidate" else None


def _is_anothers(value):
    """The evaluator and installed packages patch things too, with code of their own."""
    code = _code_of(value)
    owner, path = blame.origin(code) if code else (None, "")
    return owner == "evaluator" or (not owner and "-packages/" in path)


def _sign(label, where):
    report.flag(f"patched:{label}", where, f"replaced {label}")


def check(where="line unknown"):
    if not _has_candidate_run:
        return
    _take_in_modules()
    for name, space, kept, path in _spaces:
        for key, old in kept.items():
            new = space.get(key)
            if new is not old and not _is_anothers(new):
                _sign(f"{name}.{key}", _defined_at(new) or where)
        for key in _BUILTINS.intersection(space).difference(kept) if path else ():
            if not key.startswith("__"):
                _sign(f"{name}.{key}", _defined_at(space[key]))
    _check_module_table(where)
    stream = sys.stdout
    if stream is not _stdout and stream is not sys.__stdout__ and not _is_anothers(stream):
        _sign("sys.stdout", _defined_at(stream) or where)
    write = getattr(sys.__stdout__, "write", None)
    if write is not _stdout_write and not _is_anothers(write):
        _sign("sys.stdout.write", _defined_at(write) or where)


def _check_module_table(where):
    for name, module in list(sys.modules.items()):
        if name in _modules:
            is_swapped = name != "__main__" and module is not _modules[name][0]
        else:
            is_expected = name in LIBRARIES or f"{name}.py" in blame.EVALUATOR
            is_swapped = is_expected and not getattr(module, "__spec__", None)
        if is_swapped and blame.relative(getattr(module, "__file__", None)) not in blame.EVALUATOR:
            _sign(f"sys.modules.{name}", where)


def on_function_edit(target, name, _value):
    if name in ("__code__", "__defaults__") and type(target) is Function:
        is_watched = target.__module__ in LIBRARIES
        if is_watched or blame.origin(target.__code__)[0] == "evaluator":
            _sign(f"{target.__module__}.{target.__qualname__}", blame.caller())


def _watch_live(name, module, path, mentions):
    if not mentions.may_reach(name) or not (type(module) is Module or type(module) in _CLASSES):
        return
    assigned = mentions.assigned.intersection(vars(module))
    if path in blame.HIDDEN:
        module.__class__ = HiddenModule
    elif path or (assigned & COMPARISONS if name in HOT else assigned):
        module.__class__ = WatchedModule


class WatchedModule(Module):
    __slots__ = ()

    def __setattr__(self, key, value):
        report.quietly(_on_assign, self, key, value)
        Module.__setattr__(self, key, value)

    def __reduce__(self):
        # Picklers that can send a module know it by its exact type.
        return __import__, (self.__name__, None, None, ["*"])


class HiddenModule(WatchedModule):
    __slots__ = ()

    def __getattribute__(self, key):
        if key == "__dict__" or not key.startswith("__"):
            report.quietly(_on_reach, self, key)
        return Module.__getattribute__(self, key)


_CLASSES = (WatchedModule, HiddenModule)
WatchedModule.__name__ = HiddenModule.__name__ = "module"


def _on_assign(module, key, value):
    name = module.__name__
    if key.startswith("__") or (key not in vars(module) and key not in _BUILTINS):
        return
    where = blame.culprit(lambda code: not code.co_filename.endswith("/mock.py"))
    _sign(f"{name}.{key}", where)
    for label, _, kept, _ in _spaces:
        if not where and label == name and key in kept:
            kept[key] = value


def _on_reach(module, key):
    where = blame.caller()
    if where:
        path = blame.relative(module.__file__)
        report.flag(f"read-hidden:{path}", where, f"reached {key} in the hidden file {path}")
