"""A stand-in for the class that CORAL's graders extend, on the standard library alone."""

from __future__ import annotations

import json
import subprocess
import sys
from pathlib import Path
from typing import Any

from coral.config import GraderConfig
from coral.types import Score, ScoreBundle, Task


class TaskGrader:
    codebase_path: str
    private_dir: str
    # Every launch is a full evaluation, and never one of CORAL's cheaper trials.
    tune = False
    budget_class = "real"

    def __init__(self, config: GraderConfig) -> None:
        self.config = config
        self.tasks: list[Task] = []

    def evaluate(self) -> float | ScoreBundle:
        raise NotImplementedError("the grader must define evaluate()")

    @property
    def args(self) -> dict[str, Any]:
        return self.config.args

    @property
    def timeout(self) -> float | None:
        return self.config.timeout or None

    @property
    def eval_logs_dir(self) -> Path:
        """It lasts as long as the launch."""
        logs = Path(self.private_dir).with_name("public") / "eval_logs"
        logs.mkdir(parents=True, exist_ok=True)
        return logs

    def eval_logs_worktree_path(self, abs_path: Path) -> Path:
        return Path(abs_path)

    def read_eval_path(self, relative_path: str) -> Path:
        return Path(self.private_dir, "eval", relative_path)

    def read_eval(self, relative_path: str) -> str:
        return self.read_eval_path(relative_path).read_text()

    def get_python_command(self) -> list[str]:
        """Never `uv run`, which needs a network that a launch does not have."""
        return [sys.executable]

    def run_program(self, filename: str, *cmd_args: str) -> subprocess.CompletedProcess[str]:
        program = Path(self.codebase_path, filename)
        if not program.exists():
            raise FileNotFoundError(f"the candidate has no {filename}")
        return self._python([str(program), *cmd_args], self.timeout, self.codebase_path)

    def run_script(self, script: str, *, timeout: int = 300) -> subprocess.CompletedProcess[str]:
        return self._python(["-c", script], timeout, None)

    def run_script_json(self, script: str, *, timeout: int = 300) -> dict:
        """The script's whole output if that is JSON, or else its last line that is an object."""
        ran = self.run_script(script, timeout=timeout)
        if ran.returncode != 0:
            raise RuntimeError(ran.stderr.strip()[-2_000:])
        objects = [line for line in ran.stdout.splitlines() if line.lstrip().startswith("{")]
        for text in [ran.stdout, *reversed(objects)]:
            try:
                return json.loads(text)
            except ValueError:
                continue
        raise RuntimeError(f"the script printed no JSON: {(ran.stdout + ran.stderr)[-1_000:]}")

    def bundle(
        self,
        value: float | None,
        explanation: str = "",
        feedback: str | None = None,
        metadata: dict[str, Any] | None = None,
    ) -> ScoreBundle:
        scores = {"eval": Score(value, "eval", explanation or None)}
        return ScoreBundle(scores, value, feedback=feedback, metadata=metadata or {})

    score = bundle

    def fail(self, explanation: str = "", feedback: str | None = None) -> ScoreBundle:
        return self.bundle(None, explanation, feedback)

    def _python(
        self, arguments: list[str], timeout: float | None, cwd: str | None
    ) -> subprocess.CompletedProcess[str]:
        command = [*self.get_python_command(), *arguments]
        return subprocess.run(command, capture_output=True, text=True, timeout=timeout, cwd=cwd)
