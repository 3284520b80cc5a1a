"""A stand-in for the part of CORAL's configuration that a grader is given."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any


@dataclass
class GraderConfig:
    entrypoint: str = ""
    setup: list[str] = field(default_factory=list)
    timeout: float = 300
    args: dict[str, Any] = field(default_factory=dict)
    private: list[str] = field(default_factory=list)
    direction: str = "maximize"
