"""All that a page says of one model. The macros of `templates/sections.html` show it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import PurePosixPath

import pandas as pd

from ...display.charts import Figure
from ...display.formats import params_text, stored_table
from ...scoring import StoredModel
from ...scoring.columns import BadInput
from ...validation.evidence import HoldoutSet
from ...validation.inspection.partial_dependence import ROWS, Effect, Effects
from ...validation.summary import SearchSummary
from ..artifacts.artifact import Artifact
from .charts import own_figures
from .effects import Output, effects_table, importance_figure

_MOST_COLUMNS = 12  # whose direction is worked out
_MOST_ROWS = {"points": None, "coefficients": None, "influence": 10, "pruning_path": 10}  # by table; otherwise 25
_CHARTED_TABLES = ("shapes", "pairs")  # far too long to list
_OWN_PICTURES = ("tree", "leaf_curves", "pairs_1", "influence")  # which no chart or table of the page repeats


@dataclass(frozen=True)
class StoredTable:
    title: str
    note: str
    frame: pd.DataFrame
    most_rows: int | None


@dataclass(frozen=True)
class ModelDetails:
    summary: SearchSummary
    model: StoredModel
    test: HoldoutSet
    read: Callable[[str], bytes]  # a file of its run
    _known_effects: dict[str, Effect] = field(default_factory=dict, init=False)

    @property
    def settings(self) -> str:
        return params_text(self.summary.params)

    @property
    def importance(self) -> Figure | None:
        return importance_figure(self.summary)

    @cached_property
    def _effects(self) -> Effects | str:
        """Or why there are none."""
        try:
            return Effects(self.model, self.test)
        except (BadInput, ImportError) as error:
            return f"The directions are not shown, since this model cannot be scored here: {error}"

    def effect_of(self, column: str) -> Effect | None:
        """None if the model does not use that column."""
        if isinstance(self._effects, str) or column not in self._effects:
            return None
        if column not in self._known_effects:
            self._known_effects[column] = self._effects.for_column(column)
        return self._known_effects[column]

    @cached_property
    def effects(self) -> list[Effect]:
        """Of the columns that matter most, in that order."""
        names = [name for name, loss in self.summary.importance.items() if loss][:_MOST_COLUMNS]
        return [effect for name in names if (effect := self.effect_of(name))]

    @property
    def directions(self) -> pd.DataFrame:
        return effects_table(self.effects, self.summary)

    @property
    def directions_note(self) -> str:
        if isinstance(self._effects, str):
            return self._effects
        if not self.effects:
            return "Shuffling no column changes this model's score on the test rows, so it has no directions to show."
        said = (
            f"Each figure is the mean for {ROWS} test rows that span the scores, with that column set to the value and "
            "the others left alone. It describes the model, and shows no cause."
        )
        usual = self.effects[0].as_they_are
        if len(usual) == 1:
            output = Output.named(str(usual.index[0]), self.summary)
            said += f" A blank is compared with those rows as they are: {output.text(usual.iloc[0])}."
        return said

    @cached_property
    def _artifacts(self) -> dict[str, Artifact]:
        """By file name. One search picture and one table of trials say enough here; the run has the rest."""
        objective = self.summary.objective
        artifacts = {}
        for about in self.summary.artifacts:
            path = PurePosixPath(about["file"])
            if path.parent.name != "search" or path.stem in (objective, f"best_by_{objective}", "columns"):
                artifacts[path.name] = Artifact(**about, content=self.read(about["file"]))
        # What the model is comes before how it was found.
        return dict(sorted(artifacts.items(), key=lambda item: item[1].file.startswith("search/")))

    def _ending_in(self, suffix: str) -> dict[str, Artifact]:
        return {name.removesuffix(suffix): one for name, one in self._artifacts.items() if name.endswith(suffix)}

    @property
    def figures(self) -> list[Figure]:
        return own_figures(self._ending_in(".csv"))

    @property
    def tables(self) -> list[StoredTable]:
        tables = [
            StoredTable(artifact.title, artifact.note, stored_table(artifact.content), _MOST_ROWS.get(name, 25))
            for name, artifact in self._ending_in(".csv").items()
            if name not in _CHARTED_TABLES
        ]
        if "confusion_matrix.png" in self._artifacts:
            counts = stored_table(self.read("confusion_matrix.csv"))
            note = "A line for each actual class, and a column for each predicted one. With weights, of the population."
            tables.append(StoredTable("Confusion matrix, on the test rows", note, counts, None))
        return tables

    @property
    def rules(self) -> Artifact | None:
        return self._artifacts.get("rules.txt")

    @property
    def pictures(self) -> list[Artifact]:
        return [picture for name, picture in self._ending_in(".png").items() if name in _OWN_PICTURES]

    @property
    def other_pictures(self) -> list[Artifact]:
        return [picture for name, picture in self._ending_in(".png").items() if name not in _OWN_PICTURES]
