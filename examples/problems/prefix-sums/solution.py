def prefix_sums(values):
    return [sum(values[:end]) for end in range(1, len(values) + 1)]
