"""How much a model leans on each column."""

import numpy as np

from ..scoring import StoredModel
from ..tasks import Task

_ROWS = 1_000  # scored for each column: a small test set is shuffled several times, and a large one sampled


def column_importance(model: StoredModel, task: Task, coded: np.ndarray, y: np.ndarray, seed: int) -> dict[str, float]:
    """By how much the headline metric worsens on held-out rows when a column is shuffled; the largest first."""
    rng = np.random.default_rng(seed)
    kept = rng.permutation(len(y))[: 2 * _ROWS]
    repeats = max(_ROWS // len(kept), 1)
    coded = np.tile(coded[kept], (repeats, 1))
    y = np.concatenate([y[kept]] * repeats)
    shuffle = np.concatenate([rng.permutation(len(kept)) for _ in range(repeats)])

    def signed_score(rows: np.ndarray) -> float:
        predictions = task.predictions(model.output, model.pipeline.score(rows))
        return task.directions[task.headline] * task.evaluate(y, predictions, [task.headline])[task.headline]

    unshuffled = signed_score(coded)
    losses = {column.name: 0.0 for column in model.columns}
    for source in {feature.source for feature in model.pipeline.features}:
        shuffled = coded.copy()
        shuffled[:, source] = coded[shuffle, source]
        losses[model.columns[source].name] = unshuffled - signed_score(shuffled)
    return dict(sorted(losses.items(), key=lambda item: -item[1]))
