"""The kinds of target. Each is one object that owns its metrics, its stratification and its pictures."""

from .binary import METRICS, Binary
from .fraction import Fraction
from .multiclass import Multiclass
from .regression import Regression
from .survival import Survival
from .task import Task

TASKS: dict[str, type[Task]] = {task.name: task for task in (Binary, Multiclass, Regression, Fraction, Survival)}
BUILT_IN_METRICS = METRICS.union(*(task().built_in_directions for task in TASKS.values()))
