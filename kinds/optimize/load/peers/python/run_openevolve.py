"""Scores one candidate with an OpenEvolve problem's evaluator.py."""

from __future__ import annotations

import argparse
import sys
from types import ModuleType
from typing import Any, Callable

from openevolve.evaluation_result import EvaluationResult
from pawl_launch import (
    Outcome,
    Rejected,
    evolve_parser,
    feedback,
    is_number,
    launch,
    load_module,
    main_metric,
    program_path,
)


def evaluate(options: argparse.Namespace) -> Outcome:
    evaluator = load_module("evaluation_module", options.evaluator)
    program = program_path(options)
    if options.cascade is not None and hasattr(evaluator, "evaluate_stage1"):
        thresholds = [float(word) for word in options.cascade.split(",") if word]
        result = cascade(evaluator, program, thresholds)
    else:
        result = call(evaluator.evaluate, program)
    metrics = result.metrics
    remarks = {name: value for name, value in metrics.items() if isinstance(value, str)}
    artifacts = {} if options.no_artifacts else result.artifacts
    failure = failure_in(metrics, options.metric)
    if failure:
        print(feedback(artifacts), file=sys.stderr)
        raise Rejected(failure)
    others = {name: value for name, value in metrics.items() if name != options.metric}
    return Outcome(main_metric(options.metric, metrics), others, {**remarks, **artifacts})


def call(stage: Callable[[str], Any], program: str) -> EvaluationResult:
    result = stage(program)
    if isinstance(result, dict):
        return EvaluationResult(result)
    # Some evaluators define a class of the same shape for themselves.
    if isinstance(getattr(result, "metrics", None), dict):
        return EvaluationResult(result.metrics, getattr(result, "artifacts", None) or {})
    raise Rejected(f"the evaluator returned {type(result).__name__}, not a dict of metrics")


def cascade(evaluator: ModuleType, program: str, thresholds: list[float]) -> EvaluationResult:
    """A stage runs if the metrics so far reach its threshold, and its own then overwrite them."""
    result = call(evaluator.evaluate_stage1, program)
    for name, threshold in zip(("evaluate_stage2", "evaluate_stage3"), thresholds):
        if not hasattr(evaluator, name) or not reaches(result.metrics, threshold):
            break
        later = call(getattr(evaluator, name), program)
        # A stage that only reports an error must not inherit the score of an easier one.
        earlier = {} if failure_in(later.metrics, "combined_score") else numbers_in(result.metrics)
        artifacts = {**result.artifacts, **later.artifacts}
        result = EvaluationResult({**earlier, **later.metrics}, artifacts)
    return result


def numbers_in(metrics: dict[str, Any]) -> dict[str, Any]:
    return {
        name: value
        for name, value in metrics.items()
        if name != "error" and (is_number(value) or isinstance(value, bool))
    }


def reaches(metrics: dict[str, Any], threshold: float) -> bool:
    """Thresholds were chosen against this mean, so it opens stages. It is never the score."""
    values = numbers_in(metrics)
    if "combined_score" in values:
        return values["combined_score"] >= threshold
    return bool(values) and sum(values.values()) / len(values) >= threshold


def failure_in(metrics: dict[str, Any], main: str) -> str | None:
    """There is no flag for correctness: a failure is an error or a timeout, with zeros at most."""
    values = {name: value for name, value in numbers_in(metrics).items() if name != "timeout"}
    if values.get(main, any(values.values())):
        return None
    if metrics.get("timeout") is True:
        return "the evaluator reported a timeout"
    error = metrics.get("error")
    if (error and not is_number(error)) or (error is not None and main not in metrics):
        return f"the evaluator reported an error: {error}"
    return None


if __name__ == "__main__":
    parser = evolve_parser(__doc__)
    parser.add_argument("--cascade", metavar="THRESHOLDS")
    parser.add_argument("--no-artifacts", action="store_true")
    arguments = parser.parse_args()
    launch(lambda: evaluate(arguments))
