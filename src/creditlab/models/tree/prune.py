"""Cost-complexity pruning."""

import numpy as np

from .grow import GrownNode

_TIE = 1e-9


def pruning_path(nodes: list[GrownNode]) -> list[set[int]]:
    """Return the nodes that still split in each nested subtree, from the grown tree down to its root."""
    inner = {i for i, node in enumerate(nodes) if node.split}
    path = [inner]
    while inner:
        gain, splits = np.zeros(len(nodes)), np.zeros(len(nodes))
        for i in sorted(inner, reverse=True):
            left, right = nodes[i].children
            gain[i] = nodes[i].gain + gain[left] + gain[right]
            splits[i] = 1 + splits[left] + splits[right]
        weakest = min(gain[i] / splits[i] for i in inner)
        remaining = set()
        pending = [0]
        while pending:
            i = pending.pop()
            if i in inner and gain[i] / splits[i] > weakest * (1 + _TIE):
                remaining.add(i)
                pending += nodes[i].children
        inner = remaining
        path.append(inner)
    return path
