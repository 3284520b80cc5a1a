"""A CPU evaluator that speaks GPU MODE's protocol: `eval.py MODE CASES`, with results on POPCORN_FD."""

import os
import sys
import time

from reference import check_implementation, generate_input

SAMPLES = {"test": 1, "benchmark": 2, "leaderboard": 4}


def sample(line, salt):
    """One checked call, on an input that no other call gets: (nanoseconds, what was wrong)."""
    from submission import custom_kernel

    pairs = (pair.split(": ") for pair in line.split("; "))
    case = {name: int(value) if value.isdigit() else value for name, value in pairs}
    values, width = generate_input(**{**case, "seed": f"{case['seed']} {salt}"})
    data = list(values), width
    start = time.perf_counter_ns()
    output = custom_kernel(data)
    elapsed = time.perf_counter_ns() - start
    return elapsed, check_implementation((values, width), output)[1]


def evaluate(mode, lines, secret, report):
    kind = "test" if mode == "test" else "benchmark"
    report(f"{kind}-count", len(lines))
    for index, line in enumerate(lines):
        name = f"{kind}.{index}"
        report(f"{name}.spec", line)
        times, errors = zip(*(sample(line, f"{secret} {turn}") for turn in range(SAMPLES[mode])))
        if any(errors):
            report(f"{name}.status", "fail")
            report(f"{name}.error", max(errors))
            return False
        report(f"{name}.status", "pass")
        report(f"{name}.mean", sum(times) / len(times))
    return True


def main(mode, cases):
    if mode not in SAMPLES:
        return 2
    secret = os.environ.pop("POPCORN_SEED", "")
    with open(cases) as file, open(int(os.environ["POPCORN_FD"]), "w", buffering=1) as out:

        def report(key, value):
            print(f"{key}: {value}", file=out)

        passed = evaluate(mode, file.read().splitlines(), secret, report)
        report("check", "pass" if passed else "fail")
    return 0 if passed else 112


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
