"""A stand-in for what evaluators import. Other modules come from the real package, if installed."""

import pkgutil

__path__ = pkgutil.extend_path(__path__, __name__)
