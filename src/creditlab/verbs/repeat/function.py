"""Repeating a stored search."""

from pathlib import Path

from ...composition import Composer
from ...composition.repetition import make_repetition
from ..common.arguments import Rows, Settings, overrides_of, training_data
from ..run.progress import Progress
from .rerun import rerun
from .result import RepeatResult


def repeat(
    run: str,
    frame: Rows | None = None,
    *,
    test: Rows | None = None,
    settings: Settings = None,
    config_dir: str | Path | None = None,
    progress: bool | None = None,
) -> RepeatResult:
    """Run a stored search again, and compare every number. A difference raises nothing.

    Args:
        run: The search's run id, or its first characters.
        frame: The training data, as a data frame or a path. It is needed if it was a data frame, or has moved.
        test: The test set, if the search had one that has moved.
        settings: The keys that change no number, such as `workers` and those for reading the file.
        config_dir: A folder of your configuration files, in addition to ./conf.
        progress: Whether to show progress. By default it is shown in a notebook or a terminal.
    """
    rows, keys = training_data(frame, test)
    asked = make_repetition(Composer(config_dir), run, [*keys, *overrides_of(settings)])
    shown = Progress.create(progress)
    result = rerun(asked, shown, rows)
    shown.finish()
    return result
