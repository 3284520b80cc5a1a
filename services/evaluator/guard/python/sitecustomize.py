"""Python imports this from PYTHONPATH at start-up. It starts the guard and gets out of the way."""

import os
import sys


def _start_guard():
    was_off = sys.dont_write_bytecode
    sys.dont_write_bytecode = True
    try:
        from pawl_guard import events

        events.start()
    except Exception:
        pass  # A fault in the guard must never fail an evaluation.
    finally:
        sys.dont_write_bytecode = was_off


def _run_shadowed_sitecustomize():
    here = os.path.dirname(__file__)
    sys.path[:] = [entry for entry in sys.path if entry != here]
    this = sys.modules.pop(__name__)
    try:
        import sitecustomize  # noqa: F401
    except ImportError as error:
        if error.name != "sitecustomize":
            raise
    finally:
        sys.modules.setdefault("sitecustomize", this)


_start_guard()
_run_shadowed_sitecustomize()
