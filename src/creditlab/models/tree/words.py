"""A fitted tree in the user's column names and units."""

import math
from collections.abc import Sequence

from ...errors import listing
from ...scoring.features import Feature
from ...scoring.scorers.tree import Split, TreeState, is_threshold_split


def branch_texts(split: Split, features: Sequence[Feature], most_levels: int = 10_000) -> tuple[str, str]:
    """Return the conditions for going left and right."""
    feature = features[split["feature"]]
    if feature.kind == "blank":
        return f"{feature.term} is present", f"{feature.term} is missing"
    if is_threshold_split(split) and feature.ranks:
        first_right = math.ceil(feature.in_user_units(split["threshold"]) - 1e-9)
        return (
            f"{feature.name} up to {feature.ranks[first_right - 1]}",
            f"{feature.name} from {feature.ranks[first_right]}",
        )
    if is_threshold_split(split):
        cut = f"{feature.in_user_units(split['threshold']):.10g}"
        return f"{feature.name} < {cut}", f"{feature.name} >= {cut}"
    left, right = (listing((feature.levels[code] for code in side), most_levels) for side in split["levels"])
    return f"{feature.name} in {{{left}}}", f"{feature.name} in {{{right}}}"


def leaf_rules(state: TreeState, features: Sequence[Feature]) -> dict[int, str]:
    """Return each leaf's conditions, from left to right."""
    rules = {}

    def visit(node: int, conditions: list[str]) -> None:
        split = state["splits"][node]
        if split is None:
            rules[node] = " and ".join(conditions) or "always"
            return
        for child, text in zip(split["children"], branch_texts(split, features), strict=True):
            visit(child, [*conditions, text])

    visit(0, [])
    return rules


def node_text(state: TreeState, node: int, labels: Sequence[object]) -> str:
    value = state["values"][node]
    if state["holds"] == "shares":
        shown = 1 if len(value) == 2 else int(value.argmax())
        says = f"{value[shown]:.0%} {labels[shown]}"
    elif state["holds"] == "mean":
        says = f"mean {value[0]:.4g}"
    elif len(value) > len(state["knots"]):
        says = f"{value[-1]:.0%} default by {state['knots'][-1]:g}"
    else:
        says = f"{value[-1]:.0%} survive to {state['knots'][-1]:g}"
    return f"{says}, n={state['weights'][node]:,.0f}"
