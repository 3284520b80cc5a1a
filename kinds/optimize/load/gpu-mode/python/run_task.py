"""
Runs one mode of a GPU MODE evaluator: `run_task.py MODE [SEED]`, in the staged work directory.
Stdout carries the score line, the profile, or why the launch is no pass. gpu-mode.ts writes the plan.
"""

from __future__ import annotations

import json
import os
import shutil
import sys
import tempfile
from typing import Any, Dict

import descriptor
import results
from results import Refused

PROFILE_CHARS = 1_900
Plan = Dict[str, Any]


def main(mode: str, seed: str | None = None) -> int:
    with open(os.path.join(os.path.dirname(__file__), "plan.json"), encoding="utf-8") as file:
        plan = json.load(file)
    is_public = seed in (None, plan["public"])
    variables = variables_of(plan, plan.get("publicSeed") if is_public else seed)
    if plan.get("warmUp"):
        # It only fills compile caches, so its failure is left for the evaluator to meet.
        descriptor.run([sys.executable, plan["warmUp"]], variables_of(plan, 1), plan["warmUpSeconds"])
    try:
        if mode == "test":
            print(test(plan, variables))
        elif mode == "profile":
            print(profile(plan, variables))
        else:
            print(time_cases(plan, mode, variables))
    except Refused as refusal:
        which = "the public seeds" if is_public else "a secret seed"
        print(f"{mode} mode, on {which}: {refusal}", file=sys.stderr if mode == "profile" else None)
        return 1
    return 0


def variables_of(plan: Plan, seed: int | str | None) -> dict[str, str]:
    given = {"POPCORN_SEED": seed, "POPCORN_GPUS": plan.get("gpuCount")}
    return {name: str(value) for name, value in given.items() if value is not None}


def command_of(plan: Plan) -> list[str]:
    return [sys.executable, plan["main"]] if "main" in plan else [plan["binary"]]


def evaluate(
    plan: Plan, mode: str, variables: dict[str, str], kind: str, counts: set[int]
) -> tuple[dict[str, str], int]:
    argv = [*command_of(plan), mode, plan[kind]["path"]]
    ran = descriptor.run(argv, variables, plan["timeoutSeconds"][mode])
    found = results.parse(ran.text)
    try:
        if ran.stopped:
            raise Refused(ran.stopped)
        return found.values, results.require_pass(ran.code, found, kind, counts)
    except Refused as refusal:
        raise Refused("\n".join([str(refusal), *results.unfinished(found.values)])) from None


def test(plan: Plan, variables: dict[str, str]) -> str:
    _, count = evaluate(plan, "test", variables, "test", {len(plan["test"]["lines"])})
    return f"passed {count} tests"


def time_cases(plan: Plan, mode: str, variables: dict[str, str]) -> str:
    labels = plan["benchmark"]["labels"]
    counts = {len(labels), 1} if mode == "leaderboard" and plan["timesLastOnly"] else {len(labels)}
    values, count = evaluate(plan, mode, variables, "benchmark", counts)
    timings = results.timings(values, count)
    score_us = results.rank([timing.mean_ns for timing in timings], plan["ranking"]) / 1000
    feedback = "\n".join(map(results.timing_line, labels[-count:], timings))
    return json.dumps({"score": score_us, "feedback": feedback})


def profile(plan: Plan, variables: dict[str, str]) -> str:
    """Profiles the first and last cases, which are usually the smallest and the largest."""
    lines = plan["benchmark"]["lines"]
    chosen = list(dict.fromkeys([lines[0], lines[-1]]))
    reports = (f"[{line}]\n{profile_case(plan, line, variables)}" for line in chosen)
    return "\n".join(results.squeezed(report, PROFILE_CHARS // len(chosen)) for report in reports)


def profile_case(plan: Plan, line: str, variables: dict[str, str]) -> str:
    timeout_seconds = plan["timeoutSeconds"]["profile"]
    with tempfile.TemporaryDirectory() as scratch:
        cases, log = os.path.join(scratch, "cases"), os.path.join(scratch, "log")
        with open(cases, "w", encoding="utf-8") as file:
            print(line, file=file)
        argv = [*command_of(plan), "profile", cases]
        report = results.report_of(finished(descriptor.run(argv, variables, timeout_seconds)))
        if report.strip():
            return report
        # Such an evaluator only marks the kernel's range, for a profiler outside it.
        if not shutil.which("ncu"):
            raise Refused("the evaluator wrote no report, and Nsight Compute (ncu) is not installed")
        ncu = ["ncu", "--nvtx", "--nvtx-include", "custom_kernel/", "--section", "SpeedOfLight"]
        ncu += ["--launch-count", "10", "--log-file", log]
        finished(descriptor.run([*ncu, *argv], {**variables, "POPCORN_NCU": "1"}, timeout_seconds))
        with open(log, encoding="utf-8", errors="replace") as file:
            return "".join(row for row in file if not row.startswith("==PROF=="))


def finished(ran: descriptor.Ran) -> dict[str, str]:
    """A profile is only advice, so it need not pass as a result must."""
    if ran.stopped or ran.code != 0:
        raise Refused(ran.stopped or results.describe_exit(ran.code))
    return results.parse(ran.text).values


if __name__ == "__main__":
    sys.stdout.reconfigure(errors="replace")
    sys.exit(main(*sys.argv[1:]))
