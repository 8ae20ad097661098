"""Finding room for labels, so that they cover neither the target nor each other."""

Rect = tuple[float, float, float, float]
"""Left, top, right, bottom."""


def shared_area(first: Rect, second: Rect) -> float:
    width = min(first[2], second[2]) - max(first[0], second[0])
    height = min(first[3], second[3]) - max(first[1], second[1])
    return max(width, 0) * max(height, 0)


def hull(rects: list[Rect]) -> Rect:
    lefts, tops, rights, bottoms = zip(*rects, strict=True)
    return min(lefts), min(tops), max(rights), max(bottoms)


def place(size: tuple[float, float], anchor: Rect, taken: list[Rect], bounds: Rect, gap: float, beside: bool) -> Rect:
    """The nearest free place around `anchor`, or else the least covering one.

    The order of the tries is fixed, so that a label does not hop about during playback. A tall block goes `beside`.
    """
    width, height = size
    tries = []
    for distance in (gap, 8 * gap, 16 * gap, 32 * gap, 64 * gap):
        stacked = [(anchor[0], anchor[1] - distance - height), (anchor[0], anchor[3] + distance)]
        sideways = [(anchor[2] + distance, anchor[1]), (anchor[0] - distance - width, anchor[1])]
        for left, top in sideways + stacked if beside else stacked + sideways:
            left = max(min(left, bounds[2] - width), bounds[0])
            top = max(min(top, bounds[3] - height), bounds[1])
            rect = (left, top, left + width, top + height)
            if not (covered := sum(shared_area(rect, other) for other in taken)):
                return rect
            tries.append((covered, rect))
    return min(tries, key=lambda attempt: attempt[0])[1]
