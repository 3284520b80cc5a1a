"""Scores one candidate with a CORAL task's grader."""

from __future__ import annotations

import argparse
import importlib
import json
import os
import sys
import tempfile
from pathlib import Path
from typing import Any

from coral.config import GraderConfig
from coral.types import ScoreBundle, Task
from pawl_launch import Outcome, Rejected, feedback, launch, load_module, main_metric


def evaluate(metric: str | None) -> Outcome:
    task = json.loads(Path(__file__).with_name("task.json").read_text(encoding="utf-8"))
    with tempfile.TemporaryDirectory() as scratch:
        grader = grader_class(task)(config=GraderConfig(**task["grader"]))
        grader.codebase_path = os.path.abspath(task["codebase"])
        grader.private_dir = link_private(Path(scratch, "private"), task["private"])
        grader.tasks = [Task(task["name"], task["name"], task["description"])]
        result = grader.evaluate()
    if result is None:
        raise Rejected("the grader returned None, not a number or a ScoreBundle")
    bundle = result if isinstance(result, ScoreBundle) else ScoreBundle({}, float(result))
    notes = {name: score.explanation for name, score in bundle.scores.items() if score.explanation}
    if bundle.feedback:
        notes["feedback"] = bundle.feedback
    if bundle.aggregated is None:
        why = "\n".join(map(str, notes.values())).strip() or "it did not say why"
        # A reason is one line, so a traceback or a log goes before it, whole.
        if "\n" in why:
            print(feedback(notes), file=sys.stderr)
        raise Rejected(f"the grader gave no score: {why.splitlines()[0]}")
    # A bundle of one score calls it "eval", and that is the aggregate again.
    metrics = {name: score.value for name, score in bundle.scores.items() if name != "eval"}
    score = main_metric(metric or "score", {**metrics, "score": bundle.aggregated})
    return Outcome(score, metrics, notes)


def grader_class(task: dict[str, Any]) -> type:
    module, _, name = task["grader"]["entrypoint"].partition(":")
    if not module:
        return load_module("task_grader", "eval/grader.py").Grader
    if task.get("import_root"):
        root = os.path.abspath(task["import_root"])
        sys.path.insert(0, root)
        # CORAL installs the package, so the grader's subprocesses can import it too.
        os.environ["PYTHONPATH"] += os.pathsep + root
    return getattr(importlib.import_module(module), name)


def link_private(folder: Path, paths: list[str]) -> str:
    """A grader finds each private file or folder under its last name, and may write beside them."""
    folder.mkdir()
    for name, path in {os.path.basename(path): path for path in paths}.items():
        (folder / name).symlink_to(os.path.abspath(path))
    return str(folder)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--metric")
    arguments = parser.parse_args()
    launch(lambda: evaluate(arguments.metric))
