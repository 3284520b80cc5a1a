"""A stand-in for ShinkaEvolve's evaluation helper, on the standard library alone."""

from __future__ import annotations

import importlib.util
import json
import math
import os
import time
import traceback
from types import ModuleType
from typing import Any, Callable


def run_shinka_eval(
    program_path: str,
    results_dir: str,
    experiment_fn_name: str,
    num_runs: int,
    get_experiment_kwargs: Callable[[int], dict[str, Any]] | None = None,
    aggregate_metrics_fn: Callable[[list[Any]], dict[str, Any]] | None = None,
    validate_fn: Callable[[Any], tuple[bool, str | None]] | None = None,
    plotting_fn: Any = None,
    default_metrics_on_error: dict[str, Any] | None = None,
    early_stop_method: Any = None,
    early_stop_threshold: float | None = None,
    early_stop_score_fn: Any = None,
    early_stop_kwargs: dict[str, Any] | None = None,
    run_workers: int = 1,
    max_workers_cap: int | None = None,
    verbose: bool | None = None,
) -> tuple[dict[str, Any], bool, str | None]:
    """Makes every run, in turn. Plots, early stopping and workers are accepted and unused."""
    results, seconds, complaints = [], [], []
    try:
        experiment = getattr(load_program(program_path), experiment_fn_name)
        for index in range(num_runs):
            kwargs = get_experiment_kwargs(index) if get_experiment_kwargs else {"seed": index + 1}
            started = time.perf_counter()
            results.append(experiment(**kwargs))
            seconds.append(time.perf_counter() - started)
            is_valid, complaint = validate_fn(results[-1]) if validate_fn else (True, None)
            if not is_valid:
                complaints.append(complaint or "no reason given")
        count = {"num_successful_runs": len(results)}
        metrics = aggregate_metrics_fn(results) if aggregate_metrics_fn else count
        metrics.update(timing(seconds))
        if validate_fn:
            metrics.update(validity(len(results), complaints))
        error = f"Validation failed: {complaints[0]}" if complaints else None
        if not math.isfinite(metrics.get("combined_score", 0)):
            error = error or f"combined_score is {metrics['combined_score']}"
    except (Exception, SystemExit) as fault:
        traceback.print_exc()
        error = f"{type(fault).__name__}: {fault}"
        metrics = {"combined_score": 0.0, "num_successful_runs": 0, **timing([]), **validity(0, [])}
        metrics.update(default_metrics_on_error or {})
    metrics.pop("extra_data", None)
    save_json_results(results_dir, metrics, error is None, error)
    return metrics, error is None, error


def timing(seconds: list[float]) -> dict[str, float]:
    mean = sum(value / len(seconds) for value in seconds)
    variance = sum((value - mean) ** 2 / len(seconds) for value in seconds)
    return {"execution_time_mean": float(mean), "execution_time_std": math.sqrt(variance)}


def validity(run_count: int, complaints: list[str]) -> dict[str, Any]:
    return {
        "num_valid_runs": run_count - len(complaints),
        "num_invalid_runs": len(complaints),
        "all_validation_errors": list(dict.fromkeys(map(str, complaints))),
    }


def load_program(program_path: str) -> ModuleType:
    spec = importlib.util.spec_from_file_location("program", program_path)
    program = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(program)
    return program


def save_json_results(
    results_dir: str,
    metrics: dict[str, Any],
    correct: bool,
    error: str | None = None,
    verbose: bool = True,
) -> None:
    os.makedirs(results_dir, exist_ok=True)
    files = {"metrics.json": metrics, "correct.json": {"correct": correct, "error": error}}
    for name, content in files.items():
        with open(os.path.join(results_dir, name), "w", encoding="utf-8") as file:
            json.dump(content, file, default=plain)


def plain(value: Any) -> Any:
    """NumPy's scalars and arrays as numbers and lists, and anything else as text."""
    return value.tolist() if hasattr(value, "tolist") else str(value)
