"""What the report and the development document both show of one model."""

from collections.abc import Iterator
from functools import cached_property
from pathlib import PurePosixPath

from ...display.blocks import Block, Charts, Code, Details, Heading, Picture, Text
from ...scoring.columns import BadInput
from ...scoring.usage import used_columns
from ...tracking.runs.stored_search import StoredSearch
from ...validation.inspection.partial_dependence import Effect, Effects
from ..artifacts.artifact import Artifact
from .charts import own_chart_blocks
from .effects import direction_blocks, importance_figure
from .tables import confusion_blocks, stored_table_blocks
from .words import class_words

_MOST_FEATURES = 12  # whose direction is worked out
_MOST_ROWS = 25
_ROWS_BY_TABLE = {"points": None, "coefficients": None, "influence": 10, "pruning_path": 10}
_CHARTED_TABLES = ("shapes", "pairs")  # these have hundreds of rows
_MAIN_PICTURES = ("tree", "leaf_curves", "pairs_1", "influence")  # no chart or table of the page repeats these
_WIDE_PICTURES = ("tree", "bins", "shapes", "pairs")


class ModelDetails:
    """A search's own model: what its features do, and the tables and pictures that its run keeps."""

    def __init__(self, search: StoredSearch) -> None:
        self.search = search
        self.summary = search.summary
        self.model = search.model()
        self._known_effects: dict[str, Effect] = {}

    @property
    def used_features(self) -> set[str]:
        """The names of the columns that can change the model's score."""
        return {self.model.columns[position].name for position in used_columns(self.model.pipeline)}

    @cached_property
    def _effects(self) -> Effects | str:
        """The model's partial dependence, or the reason why it cannot be worked out."""
        try:
            return Effects(self.model, self.search.held_out)
        except (BadInput, ImportError) as error:
            return f"The effects of the features are not shown, because this model cannot be scored here: {error}"

    def effect_of(self, feature: str) -> Effect | None:
        """Return the effect of one feature, or None if the model does not use it."""
        if isinstance(self._effects, str) or feature not in self._effects:
            return None
        if feature not in self._known_effects:
            self._known_effects[feature] = self._effects.for_column(feature)
        return self._known_effects[feature]

    @cached_property
    def effects(self) -> list[Effect]:
        """The effects of the most important features, in order of importance."""
        names = [name for name, loss in self.summary.importance.items() if loss][:_MOST_FEATURES]
        return [effect for name in names if (effect := self.effect_of(name))]

    def feature_blocks(self) -> Iterator[Block]:
        """Yield which features matter, and in which direction each moves the prediction."""
        if importance := importance_figure(self.summary):
            yield Charts([importance])
        if isinstance(self._effects, str):
            yield Text(self._effects, "note")
        else:
            yield from direction_blocks(self.effects, self.summary)

    def artifact_blocks(self, complete: bool = False) -> Iterator[Block]:
        """Yield the model's points, coefficients, tree or rules, and then its best trials.

        With `complete`, every table that defines the model has all its rows, and every picture is printed.
        """
        tables, pictures = self._artifacts_of(".csv"), self._artifacts_of(".png")
        words = class_words(self.summary.task)
        yield from own_chart_blocks(tables, words)
        yield from (_picture(name, one) for name, one in pictures.items() if name in _MAIN_PICTURES)
        if rules := self._artifacts_of(".txt").get("rules"):
            yield Heading(rules.title)
            yield Code(rules.content.decode())
        for name, table in tables.items():
            if name not in _CHARTED_TABLES:
                yield Heading(table.title)
                yield from stored_table_blocks(table, _max_rows(name, complete), words)
            elif complete:
                yield Details(table.title, stored_table_blocks(table, None, words))
        if "confusion_matrix" in pictures:
            yield from confusion_blocks(self.search.read("confusion_matrix.csv"), self.summary.threshold is not None)
        if others := [_picture(name, one) for name, one in pictures.items() if name not in _MAIN_PICTURES]:
            yield Details("More pictures", others, printed=complete)

    def _artifacts_of(self, suffix: str) -> dict[str, Artifact]:
        """Read the run's files of one type, by name. Of those on the search, only the objective's are read."""
        objective = self.summary.objective
        artifacts = {}
        # What the model is comes before how it was found.
        for about in sorted(self.summary.artifacts, key=lambda about: about["file"].startswith("search/")):
            path = PurePosixPath(about["file"])
            is_shown = path.parent.name != "search" or path.stem in (objective, f"best_by_{objective}", "columns")
            if is_shown and path.suffix == suffix:
                artifacts[path.stem] = Artifact(**about, content=self.search.read(about["file"]))
        return artifacts


def _max_rows(table: str, complete: bool) -> int | None:
    if complete:
        return _MOST_ROWS if table == "influence" else None  # that table has a row for every training row
    return _ROWS_BY_TABLE.get(table, _MOST_ROWS)


def _picture(name: str, artifact: Artifact) -> Picture:
    return Picture(artifact.content, artifact.title, artifact.note, wide=name.startswith(_WIDE_PICTURES))
