"""Forward selection of columns by cross-validated score, for any family."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..data.splits import Structure, make_plan
from ..display.formats import metric_name
from ..errors import UserError
from ..models.family import Family, Params
from ..prepare.fold import PreparedFold, prepare_fold
from ..prepare.recipe import Recipe
from ..prepare.row_metadata import RowMetadata
from ..prepare.sample import CodedRows
from ..tasks import Task
from ..validation.cross_validation.out_of_fold import fold_mean

logger = logging.getLogger(__name__)

Step = dict[str, Any]
# Given hyperparameters, the chosen terms and the options: each fold's objective for each option.
StepScorer = Callable[[Params, list[str], list[str]], Sequence[Sequence[float]]]


@dataclass(frozen=True)
class ForwardSelector:
    family: Family
    task: Task
    objective: str
    settings: list[Params]  # one path is followed at each
    patience: int | None

    def paths(
        self, terms: Sequence[str], score_step: StepScorer, tell: Callable[[str], None] = logger.debug
    ) -> list[Step]:
        """Return every step of every selection path. `tell` receives a progress message before each step."""
        steps: list[Step] = []
        for path, params in enumerate(self.settings):
            chosen: list[str] = []
            reached: list[float] = []  # the signed objective after each step
            while len(chosen) < len(terms) and not self._stalled(reached):
                tell(self._progress(path, len(terms), steps[-1] if chosen else None))
                options = [term for term in terms if term not in chosen]
                by_option = np.array(score_step(params, chosen, options), float).T
                values = [fold_mean(folds) for folds in by_option]
                signed = self._signed(values)
                best = int(np.argmax(signed))
                chosen = [*chosen, options[best]]
                reached.append(signed[best])
                steps.append({"path": path, "columns": len(chosen), "added": options[best], "value": values[best]})
        return steps

    def best_terms(self, steps: Sequence[Step]) -> list[str]:
        """Return the features at the best step. A tie goes to the earliest step."""
        end = int(np.argmax(self._signed([step["value"] for step in steps])))
        return [step["added"] for step in steps[end + 1 - steps[end]["columns"] : end + 1]]

    def _progress(self, path: int, terms: int, last: Step | None) -> str:
        text = f"selecting feature {last['columns'] + 1 if last else 1} of at most {terms}"
        if len(self.settings) > 1:
            text += f", setting {path + 1} of {len(self.settings)}"
        if last:
            text += f"; {last['added']} gave {metric_name(self.objective)} {last['value']:.3f}"
        return text

    def _signed(self, values: Sequence[float]) -> np.ndarray:
        return np.nan_to_num(self.task.directions[self.objective] * np.round(values, 10), nan=-np.inf)

    def _stalled(self, reached: list[float]) -> bool:
        if not self.patience or not reached:
            return False
        steps_since_best = len(reached) - 1 - int(np.argmax(reached))
        return steps_since_best >= self.patience


def score_step(
    fold: PreparedFold, selector: ForwardSelector, params: Params, chosen: list[str], options: list[str]
) -> list[float]:
    task, name = selector.task, selector.objective
    y, metadata = fold.y_valid, fold.valid_metadata
    additions = selector.family.score_additions(fold, selector.family.complete(params), chosen, options)
    return [
        task.evaluate(y, task.quick_predictions(name, y, scores, metadata), [name], metadata)[name]
        for scores in additions
    ]


def select_inside(
    rows: CodedRows,
    train: np.ndarray,
    structure: Structure,
    metadata: RowMetadata,
    *,
    selector: ForwardSelector,
    recipe: Recipe,
    terms: list[str],
    folds: int,
) -> list[str]:
    """Repeat the whole selection on the training rows of one outer fold."""
    inside = rows.take(train)
    needed = recipe.balance.neighbours + 1 if recipe.balance.method == "smote" else 1
    try:
        plan = make_plan(structure, folds, recipe.seed).folds
    except UserError:
        plan = []
    if structure.strata is not None:
        classes = structure.strata.max() + 1
        plan = [fold for fold in plan if np.bincount(structure.strata[fold.train], minlength=classes).min() >= needed]
    if not plan:
        return terms  # too few rows to choose by, as in the earliest block of time
    prepared = [prepare_fold(inside, fold, recipe, metadata.take(fold.valid)) for fold in plan]
    return selector.best_terms(
        selector.paths(terms, lambda *step: [score_step(fold, selector, *step) for fold in prepared])
    )
