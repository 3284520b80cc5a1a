"""Python imports this from PYTHONPATH at start-up. It starts the recorder, and then the module that it shadows."""

import os
import sys

import pawl_record

pawl_record.start()

sys.path[:] = [entry for entry in sys.path if entry != os.path.dirname(__file__)]
_this = sys.modules.pop(__name__)
try:
    import sitecustomize  # noqa: F401
except ImportError:
    sys.modules["sitecustomize"] = _this
