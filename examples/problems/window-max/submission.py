def custom_kernel(data):
    values, width = data
    return [max(values[start : start + width]) for start in range(len(values) - width + 1)]
