"""Adding the metrics of `conf/metric/` to a task."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from ...config import Config
from ...errors import UserError, require_choice
from ...tasks import BUILT_IN_METRICS, TASKS, Task
from ...tasks.own_metric import DIRECTIONS, OwnMetric, is_valid_name

_KEYS = ("function", "direction", "range", "task", "code")
_TABLE_COLUMNS = ("fold", "repeat", "model", "metric", "rows")  # which stand beside the metrics


def with_own_metrics(task: Task, config: Config) -> Task:
    """Return the task with those of the user's metrics that are meant for its kind of target."""
    metrics = {}
    for name, given in config.metric.items():
        given = _checked(str(name), given)
        if any(isinstance(task, TASKS[kind]) for kind in given["task"]):  # a fraction is also an amount
            metrics[name] = OwnMetric.from_config(name, given, config.code, task.outcome)
    return replace(task, own_metrics=metrics)


def _checked(name: str, given: Any) -> dict[str, Any]:
    """Return a metric's keys, with `task` and `code` as lists."""
    if name in (*BUILT_IN_METRICS, *_TABLE_COLUMNS) or not is_valid_name(name):
        raise UserError(
            f"A metric cannot be called '{name}'. Rename it with letters, digits and underscores, unlike any built-in "
            "metric, and without a part that creditlab adds, such as cv_, test_, _std or _low."
        )
    for key in given if isinstance(given, Mapping) else ():
        require_choice(f"key in metric.{name}", key, _KEYS)
    if not (isinstance(given, Mapping) and given.get("function") and given.get("direction")):
        raise UserError(
            f"The metric {name} needs a function, such as mymetrics.{name}, and a direction: maximize or minimize. "
            f"Set both in conf/metric/{name}.yaml."
        )
    require_choice(f"direction of the metric {name}", given["direction"], DIRECTIONS)
    ends = given.get("range")
    is_pair = isinstance(ends, list) and len(ends) == 2 and all(type(end) in (int, float) for end in ends)
    if ends is not None and not (is_pair and -math.inf < ends[0] < ends[1] < math.inf):
        raise UserError(f"The range of the metric {name} must be two finite, rising numbers, such as [0, 1].")
    lists = {"task": given.get("task") or list(TASKS), "code": given.get("code") or []}
    lists = {key: list(map(str, value if isinstance(value, list) else [value])) for key, value in lists.items()}
    for task in lists["task"]:
        require_choice(f"task of the metric {name}", task, TASKS)
    return {**given, **lists}
