"""Per-frame measures between upright boxes. Each takes two arrays of shape (N, 4) and gives shape (N,).

The order of operations is the toolkits': whole-pixel boxes land exactly on thresholds, where the last bit decides.
"""

import numpy as np

from trackviewer.model.track import Boxes, Floats

EPSILON = 1e-7
"""torchvision's, in the IoU variants."""


def divide(numerator: Floats | float, denominator: Floats | float) -> Floats:
    """NaN or infinity where the denominator is zero, without a warning."""
    with np.errstate(all="ignore"):
        return np.true_divide(numerator, denominator)


def intersection(predicted: Boxes, truth: Boxes, inclusive: bool = False) -> Floats:
    sides = []
    for axis in (0, 1):
        near, true_near = predicted[:, axis], truth[:, axis]
        far, true_far = near + predicted[:, axis + 2], true_near + truth[:, axis + 2]
        if inclusive:
            side = np.minimum(far - 1, true_far - 1) - np.maximum(near, true_near) + 1
        else:
            side = np.minimum(far, true_far) - np.maximum(near, true_near)
        sides.append(np.maximum(side, 0, out=side))
    return sides[0] * sides[1]


def area(boxes: Boxes) -> Floats:
    return boxes[:, 2] * boxes[:, 3]


def iou(predicted: Boxes, truth: Boxes, inclusive: bool = False, union_epsilon: float = 0.0) -> Floats:
    """NaN where either row has one. The `inclusive` form, through the last pixel, can exceed 1 by a bit."""
    shared = intersection(predicted, truth, inclusive)
    overlap = divide(shared, area(predicted) + area(truth) - shared + union_epsilon)
    return overlap if inclusive else overlap.clip(0, 1)


def centers(boxes: Boxes) -> Floats:
    """Shape (N, 2), in the toolkits' form, where a box of one pixel has its centre on that pixel's coordinate."""
    return boxes[:, :2] + (boxes[:, 2:] - 1) / 2


def length(offsets: Floats) -> Floats:
    """Of vectors of shape (N, 2)."""
    with np.errstate(over="ignore"):
        return np.sqrt(offsets[:, 0] * offsets[:, 0] + offsets[:, 1] * offsets[:, 1])


def center_error_px(predicted: Boxes, truth: Boxes) -> Floats:
    return length(centers(predicted) - centers(truth))


def center_error_per_axis(predicted: Boxes, truth: Boxes) -> Floats:
    """With each axis in units of the true box's size."""
    return length(divide(centers(predicted) - centers(truth), truth[:, 2:]))


def center_error_per_diagonal(predicted: Boxes, truth: Boxes) -> Floats:
    return divide(center_error_px(predicted, truth), length(truth[:, 2:]))


def _hull_size(predicted: Boxes, truth: Boxes) -> Floats:
    far = np.maximum(predicted[:, :2] + predicted[:, 2:], truth[:, :2] + truth[:, 2:])
    return far - np.minimum(predicted[:, :2], truth[:, :2])


def giou(predicted: Boxes, truth: Boxes) -> Floats:
    hull = _hull_size(predicted, truth).prod(axis=1)
    union = area(predicted) + area(truth) - intersection(predicted, truth)
    return iou(predicted, truth) - divide(hull - union, hull)


def diou(predicted: Boxes, truth: Boxes) -> Floats:
    diagonal_squared = (_hull_size(predicted, truth) ** 2).sum(axis=1)
    return iou(predicted, truth) - center_error_px(predicted, truth) ** 2 / (diagonal_squared + EPSILON)


def ciou(predicted: Boxes, truth: Boxes) -> Floats:
    angle = np.arctan(divide(predicted[:, 2], predicted[:, 3])) - np.arctan(divide(truth[:, 2], truth[:, 3]))
    shape = 4 / np.pi**2 * angle**2
    return diou(predicted, truth) - shape**2 / (1 - iou(predicted, truth) + shape + EPSILON)


def eiou(predicted: Boxes, truth: Boxes) -> Floats:
    sizes = (predicted[:, 2:] - truth[:, 2:]) ** 2 / (_hull_size(predicted, truth) ** 2 + EPSILON)
    return diou(predicted, truth) - sizes.sum(axis=1)
