"""Scores one candidate with a ShinkaEvolve problem's evaluate.py."""

from __future__ import annotations

import argparse
import json
import os
import runpy
import sys
import tempfile
from typing import Any

from pawl_launch import Outcome, Rejected, evolve_parser, feedback, launch, main_metric, program_path


def evaluate(options: argparse.Namespace) -> Outcome:
    with tempfile.TemporaryDirectory() as results:
        program = program_path(options)
        arguments = ["--program_path", program, "--results_dir", results, *options.extra]
        run_script(options.evaluator, arguments)
        verdict = read_result(results, "correct.json")
        if not verdict.get("correct"):
            if os.path.exists(os.path.join(results, "metrics.json")):
                print(feedback(notes_in(read_result(results, "metrics.json"))), file=sys.stderr)
            raise Rejected(f"incorrect: {verdict.get('error') or 'evaluate.py gave no reason'}")
        metrics = read_result(results, "metrics.json")
    public = public_in(metrics)
    score = main_metric(options.metric, {**public, **metrics})
    others = {**public, "combined_score": metrics.get("combined_score")}
    others.pop(options.metric, None)
    return Outcome(score, others, notes_in(metrics))


def run_script(script: str, arguments: list[str]) -> None:
    """In this process, so that the results are read before a candidate's exit handlers run."""
    sys.argv = [os.path.abspath(script), *arguments]
    try:
        runpy.run_path(sys.argv[0], run_name="__main__")
    except SystemExit as stop:
        # The files decide, whatever the exit code.
        if isinstance(stop.code, str):
            print(stop.code, file=sys.stderr)


def read_result(results: str, name: str) -> dict[str, Any]:
    try:
        with open(os.path.join(results, name), encoding="utf-8") as file:
            value = json.load(file)
    except FileNotFoundError:
        raise Rejected(f"evaluate.py wrote no {name}") from None
    except ValueError as error:
        raise Rejected(f"{name} is not JSON: {error}") from None
    if not isinstance(value, dict):
        raise Rejected(f"{name} is not a JSON object")
    return value


def public_in(metrics: dict[str, Any]) -> dict[str, Any]:
    public = metrics.get("public")
    return public if isinstance(public, dict) else {}


def notes_in(metrics: dict[str, Any]) -> dict[str, Any]:
    text = metrics.get("text_feedback")
    if isinstance(text, list):
        text = "\n".join(map(str, text))
    return {**({"text_feedback": text} if text else {}), **public_in(metrics)}


if __name__ == "__main__":
    parser = evolve_parser(__doc__)
    parser.add_argument("--pass", dest="extra", action="append", default=[], metavar="WORD")
    parsed = parser.parse_args()
    launch(lambda: evaluate(parsed))
