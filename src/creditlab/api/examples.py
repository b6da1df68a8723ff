"""The synthetic loan book."""

from pathlib import Path

import pandas as pd

from ..verbs.example.function import write_example


def example(folder: str | Path = ".") -> pd.DataFrame:
    """Write a synthetic loan book to learn on. Returns each file's `path`, and what it is `about`."""
    files = write_example(Path(folder))
    return pd.DataFrame([(str(Path(folder) / file.name), file.about) for file in files], columns=["path", "about"])
