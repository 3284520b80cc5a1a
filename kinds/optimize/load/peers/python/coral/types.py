"""Stand-ins for the records that a CORAL grader takes and returns."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any


@dataclass
class Task:
    id: str
    name: str
    description: str
    metadata: dict[str, Any] = field(default_factory=dict)


@dataclass
class Score:
    value: float | None
    name: str
    explanation: str | None = None
    metadata: dict[str, Any] = field(default_factory=dict)


@dataclass
class ScoreBundle:
    scores: dict[str, Score]
    aggregated: float | None = None
    is_public: bool = True
    feedback: str | None = None
    metadata: dict[str, Any] = field(default_factory=dict)

    def get(self, name: str) -> Score | None:
        return self.scores.get(name)

    def get_score_value(self, name: str, default: float = 0.0) -> float:
        return self._values().get(name, default)

    def compute_aggregated(self, weights: dict[str, float] | None = None) -> float:
        pairs = [((weights or {}).get(name, 1.0), value) for name, value in self._values().items()]
        total = sum(weight for weight, _ in pairs)
        return sum(weight * value for weight, value in pairs) / total if total > 0 else 0.0

    def _values(self) -> dict[str, float]:
        return {name: float(s.value) for name, s in self.scores.items() if s.value is not None}
