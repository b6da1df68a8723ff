"""How much a model leans on each column."""

import numpy as np

from ..data.dataset import Dataset
from ..scoring import StoredModel, scorers

_ROWS = 1_000  # scored for each column: a small test set is shuffled several times, and a large one sampled
_REPEATED_CELLS = 100_000  # a wide table is shuffled fewer times, since it is scored once for each column


def column_importance(model: StoredModel, dataset: Dataset, seed: int) -> dict[str, float]:
    """By how much the headline metric worsens on the test rows when a column is shuffled; the largest first."""
    task = dataset.task
    rng = np.random.default_rng(seed)
    kept = rng.permutation(len(dataset.test_rows))[: 2 * _ROWS]
    repeats = max(min(_ROWS, _REPEATED_CELLS // len(model.columns)) // len(kept), 1)
    repeated = np.tile(kept, repeats)
    coded, y, side = dataset.test_coded[repeated], dataset.y_test[repeated], dataset.test_side.take(repeated)
    shuffle = np.concatenate([rng.permutation(len(kept)) for _ in range(repeats)])

    def signed_score(inputs: np.ndarray) -> float:
        predictions = task.predictions(model.output, scorers.score(model.pipeline.state, inputs))
        return task.directions[task.headline] * task.evaluate(y, predictions, [task.headline], side)[task.headline]

    inputs = model.pipeline.inputs(coded)
    sources = np.array([feature.source for feature in model.pipeline.features])
    unshuffled = signed_score(inputs)
    losses = {column.name: 0.0 for column in model.columns}
    for source in model.used:
        shuffled = inputs.copy()
        shuffled[:, sources == source] = inputs[:, sources == source][shuffle]
        losses[model.columns[source].name] = unshuffled - signed_score(shuffled)
    return dict(sorted(losses.items(), key=lambda item: -item[1]))
