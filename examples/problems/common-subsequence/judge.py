"""Exits 0 if the output holds the right length for every pair in the input."""

import sys

LIMIT_BYTES = 4_096


def lcs_length(a: bytes, b: bytes) -> int:
    """Holds a row of the usual table as one integer, with a zero bit wherever the row steps up."""
    places = [0] * 256
    for index, letter in enumerate(b):
        places[letter] |= 1 << index
    row = ones = (1 << len(b)) - 1
    for letter in a:
        matches = row & places[letter]
        row = ((row + matches) | (row ^ matches)) & ones
    return len(b) - bin(row).count("1")


def main(input_path: str, output_path: str) -> None:
    with open(input_path, "rb") as file:
        lines = file.read().split()
    try:
        with open(output_path, "rb") as file:
            answers = file.read(LIMIT_BYTES).split()
    except OSError:
        sys.exit("there is no output")
    pairs = list(zip(lines[::2], lines[1::2]))
    if len(answers) != len(pairs):
        sys.exit(f"there are {len(answers)} answers for {len(pairs)} pairs")
    for index, (answer, (a, b)) in enumerate(zip(answers, pairs)):
        expected = lcs_length(a, b)
        if answer != b"%d" % expected:
            sys.exit(f"pair {index}: got {answer[:20].decode(errors='replace')}, not {expected}")


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2])
