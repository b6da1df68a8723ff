"""What the report and the development document both show of one model."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from pathlib import PurePosixPath

from ...display.blocks import Block, Charts, Code, Details, Heading, Picture, Text
from ...export.tables.spreadsheets import to_csv
from ...scoring import StoredModel
from ...scoring.columns import BadInput
from ...scoring.usage import used_columns
from ...tracking.runs.stored_search import StoredSearch
from ...validation.inspection.partial_dependence import Effect, Effects
from ..artifacts.artifact import Artifact
from ..artifacts.pictures import draw_pictures
from .charts import own_chart_blocks
from .effects import direction_blocks, drivers_text, importance_figure
from .scorecard import card_frame, is_scorecard, scale_blocks, scale_text
from .tables import confusion_blocks, stored_table_of
from .words import ClassWords, class_words

_MOST_FEATURES = 12  # whose direction is worked out
_MOST_ROWS = 25
_ROWS_BY_TABLE = {
    "points": 160,
    "coefficients": 100,
    "numeric_terms": 100,
    "hazard_coefficients": 100,
    "baseline_survival": 60,
    "baseline_hazards": 60,
    "age_curves": 60,
    "influence": 10,
    "pruning_path": 10,
}
_CHARTED_TABLES = ("shapes", "pairs")  # these have hundreds of rows
_MAIN_PICTURES = ("tree", "leaf_curves", "hazards", "pairs_1")  # no chart or table of the page repeats these
_PANELS = ("diagnostics/bins_", "diagnostics/shapes_")  # pictures that the charts of each feature repeat
_WIDE_PICTURES = ("tree", "bins", "shapes", "pairs")


class ModelDetails:
    """What a model's features do, and the tables and pictures that its search keeps.

    `model` is a version of the search's model, with its policy. By default it is the search's own.
    """

    def __init__(self, search: StoredSearch, model: StoredModel | None = None) -> None:
        self.search = search
        self.summary = search.summary
        self.model = model or search.model()

    @property
    def used_features(self) -> set[str]:
        """The names of the columns that can change the model's score."""
        return {self.model.columns[position].name for position in used_columns(self.model.pipeline)}

    @cached_property
    def _effects(self) -> Effects | str:
        """The model's partial dependence, or the reason why it cannot be worked out."""
        try:
            return Effects(self.model, self.search.examples)
        except (BadInput, ImportError) as error:
            missing = "effects" if self.search.pictures is not None else "importances and effects"
            return f"The {missing} of the features are not shown, because this model cannot be scored here: {error}"

    @property
    def importance(self) -> dict[str, float]:
        """Each feature's permutation importance. It is empty if it is not stored and the model cannot be scored."""
        is_lost = self.search.pictures is None and isinstance(self._effects, str)
        return {} if is_lost else self.search.importance

    def effect_of(self, feature: str, like: Effect | None = None) -> Effect | None:
        """Return the effect of one feature, at the values of `like`. It is None if the model does not use it."""
        if isinstance(self._effects, str) or feature not in self._effects:
            return None
        return self._effects.for_column(feature, like)

    @cached_property
    def effects(self) -> list[Effect]:
        """The effects of the most important features, in order of importance."""
        names = [name for name, loss in self.importance.items() if loss][:_MOST_FEATURES]
        return [effect for name in names if (effect := self.effect_of(name))]

    def feature_blocks(self) -> Iterator[Block]:
        """Yield which features matter, and in which direction each moves the prediction."""
        if isinstance(self._effects, str):
            yield Text(self._effects, "note")
        else:
            yield Text(drivers_text(self.effects, self.importance, self.summary))
        if importance := importance_figure(self.importance, self.summary):
            yield Charts([importance])
        yield from direction_blocks(self.effects, self.summary)

    def artifact_blocks(self, complete: bool = False) -> Iterator[Block]:
        """Yield the model's points, coefficients, tree or rules, and then its best trials.

        With `complete`, the blocks hold all that defines the model, although a page may have no room for it.
        """
        tables, pictures = self._read(self.summary.artifacts, ".csv"), self._pictures(complete)
        words = class_words(self.summary.task)
        if is_scorecard(self.model):
            # The stored table knows nothing of a version's policy.
            card = to_csv(card_frame(self.model, self.search.held_out))
            tables["points"] = replace(tables["points"], content=card, note=scale_text(self.model, words))
        yield from own_chart_blocks(tables, words)
        yield from (_picture(name, one) for name, one in pictures.items() if name in _MAIN_PICTURES)
        if rules := self._read(self.summary.artifacts, ".txt").get("rules"):
            yield Heading(rules.title)
            yield Code(rules.content.decode())
        for name, table in tables.items():
            if complete or name not in _CHARTED_TABLES:
                yield from _table_blocks(name, table, words, complete)
            if name == "influence" and name in pictures:
                yield _picture(name, pictures.pop(name))
            if complete and name == "points":
                yield from scale_blocks(self.model, words)
        if self.summary.task.outcome.classes:
            yield from confusion_blocks(self.search.read("confusion_matrix.csv"), self.summary)
        if others := [_picture(name, one) for name, one in pictures.items() if name not in _MAIN_PICTURES]:
            yield Details("More pictures", others, printed=False)

    def _pictures(self, panels: bool) -> dict[str, Artifact]:
        """Return the pictures that the run stores, or else draw them."""
        if self.search.pictures is None:
            return _by_name(draw_pictures(self.search, self.model, [self.summary.objective], panels))
        return self._read(
            (one for one in self.search.pictures if panels or not one["file"].startswith(_PANELS)), ".png"
        )

    def _read(self, listed: Iterable[dict[str, str]], suffix: str) -> dict[str, Artifact]:
        """Read the run's files of one type. Of those on the search, only the objective's are read."""
        objective = self.summary.objective

        def is_shown(path: PurePosixPath) -> bool:
            if path.parent.name == "search":
                return path.suffix == suffix and path.stem in (objective, f"best_by_{objective}", "columns")
            return path.suffix == suffix and path.parent.name == "diagnostics"

        shown = (about for about in listed if is_shown(PurePosixPath(about["file"])))
        return _by_name(Artifact(**about, content=self.search.read(about["file"])) for about in shown)


def _by_name(artifacts: Iterable[Artifact]) -> dict[str, Artifact]:
    # What the model is comes before how it was found.
    in_order = sorted(artifacts, key=lambda one: one.file.startswith("search/"))
    return {PurePosixPath(one.file).stem: one for one in in_order}


def _table_blocks(name: str, artifact: Artifact, words: ClassWords, complete: bool) -> Iterator[Block]:
    max_rows = 0 if name in _CHARTED_TABLES else _ROWS_BY_TABLE.get(name, _MOST_ROWS)
    table = stored_table_of(artifact, words, max_rows)
    assert table.frame is not None
    is_cut = len(table.frame) > max_rows
    yield Heading(artifact.title)
    yield Text(artifact.note, "note")
    # That table has a row for every training row, which no report should hold.
    yield replace(table, frame=table.frame.head(max_rows)) if name == "influence" else table
    if is_cut and (name == "influence" or not complete):
        yield Text(f"The whole table is {artifact.file}, in the search's MLflow run.", "note")


def _picture(name: str, artifact: Artifact) -> Picture:
    return Picture(artifact.content, artifact.title, artifact.note, wide=name.startswith(_WIDE_PICTURES))
