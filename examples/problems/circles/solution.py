import json
import sys


def pack() -> list[tuple[float, float, float]]:
    """Equal circles in rows of six."""
    return [((index % 6 + 0.5) / 6, (index // 6 + 0.5) / 6, 0.083) for index in range(26)]


with open(sys.argv[2], "w") as output:
    json.dump({"circles": pack()}, output)
