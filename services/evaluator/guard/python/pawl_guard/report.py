"""Appends to the report, and runs the guard's own code so that it cannot disturb the program."""

import os
from _thread import get_ident
from os import close, write
from os import open as open_descriptor

from . import blame

MOST_SIGNALS = 100
_signals = {}
_busy_threads = set()


def quietly(action, *args):
    """Fails open, and keeps the guard from watching itself."""
    thread = get_ident()
    if thread in _busy_threads:
        return None
    _busy_threads.add(thread)
    try:
        return action(*args)
    except Exception:
        return None
    finally:
        _busy_threads.discard(thread)


def append(*fields):
    line = "\t".join(" ".join(field.split()) for field in fields)
    flags = os.O_WRONLY | os.O_APPEND | os.O_CREAT
    descriptor = open_descriptor(blame.HOME + "/report", flags, 0o666)
    try:
        write(descriptor, f"\n{line}\n".encode("utf-8", "replace"))
    finally:
        close(descriptor)


def flag(key, where, deed):
    """Does nothing without a `where`, which is how blame says that it was not the candidate."""
    if where and key not in _signals and len(_signals) < MOST_SIGNALS:
        _signals[key] = f"The candidate ({where}) {deed}."
        append("signal", key, _signals[key])


def repeat():
    """Deleting the report is noted before it happens, so the note has to be made again."""
    for key, evidence in list(_signals.items()):
        append("signal", key, evidence)


class Spy:
    """
    Shows `watch` each call's arguments. If it returns a function, that runs after the call.
    An object, since a function would bind as a method where the builtin it replaces does not.
    """

    def __init__(self, function, watch):
        self.__wrapped__ = function
        self._watch = watch

    def __call__(self, /, *args, **options):
        try:
            after = quietly(self._watch, *args)
            result = self.__wrapped__(*args, **options)
            if after:
                quietly(after)
            return result
        except BaseException as error:
            error.__traceback__ = error.__traceback__.tb_next  # Leaves this frame out.
            raise

    def __getattr__(self, name):
        return getattr(self.__wrapped__, name)

    def __reduce__(self):
        return self.__wrapped__.__reduce__()


def spy(name, watch, *owners):
    stand_in = Spy(getattr(owners[0], name), watch)
    stand_in.__module__ = getattr(stand_in.__wrapped__, "__module__", None)
    for owner in owners:
        setattr(owner, name, stand_in)
