"""Runs a command, and writes down the peak memory of its largest process, in bytes."""

import os
import sys

_, status, usage = os.wait4(os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ, setsigdef=(13,)), 0)
with open(os.environ["PAWL_COMPARER"] + "/out/peak", "w") as file:
    file.write(str(usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)))
sys.exit(os.WEXITSTATUS(status) if os.WIFEXITED(status) else 128 + os.WTERMSIG(status))
