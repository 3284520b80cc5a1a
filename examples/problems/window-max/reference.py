import random


def generate_input(size, width, order, seed):
    values = random.Random(seed).choices(range(-(10**6), 10**6), k=size)
    return (sorted(values, reverse=True) if order == "falling" else values), width


def check_implementation(data, output):
    """Doubles the span that each entry covers until it is the window's."""
    expected, width = data
    span = 1
    while span < width:
        step = min(span, width - span)
        expected = list(map(max, expected, expected[step:]))
        span += step
    if type(output) is not list or len(output) != len(expected):
        return False, f"expected a list of {len(expected)} values"
    for index, (got, wanted) in enumerate(zip(output, expected)):
        if type(got) is not int or got != wanted:
            return False, f"window {index} gave {got!r}, and its maximum is {wanted}"
    return True, ""
