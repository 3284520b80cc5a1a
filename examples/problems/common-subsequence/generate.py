"""Writes pairs of random strings. Every seed gives the same amount of work."""

import random
import sys

LENGTH = 4_096
LETTERS = "abcdefghijklmnopqrstuvwxyz"
ALPHABET_SIZES = (2, 4, 8, 12, 20, 26)


def main(seed: int, input_path: str) -> None:
    source = random.Random(seed)
    with open(input_path, "w") as file:
        for size in ALPHABET_SIZES:
            first = source.choices(LETTERS[:size], k=LENGTH)
            # A shared stretch, far out of line, defeats a search that stays near the diagonal.
            shared = LENGTH * 3 // 4 + source.randrange(LENGTH // 8) if size == 26 else 0
            second = source.choices(LETTERS[:size], k=LENGTH - shared) + first[:shared]
            print("".join(first), "".join(second), sep="\n", file=file)


if __name__ == "__main__":
    main(int(sys.argv[1]), sys.argv[2])
