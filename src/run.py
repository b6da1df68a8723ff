"""`python -m src.run ARGS` is `creditlab run ARGS`, with this checkout's code whichever is installed."""

import sys
from pathlib import Path


def as_keys(words: list[str]) -> list[str]:
    """`mlflow run` passes each of its parameters as `--KEY VALUE`."""
    return [f"{flag.removeprefix('--')}={value}" for flag, value in zip(words[::2], words[1::2], strict=True)]


if __name__ == "__main__":
    sys.path.insert(0, str(Path(__file__).parent))
    from creditlab.cli import main

    words = sys.argv[1:]
    main(["run", *(as_keys(words[1:]) if words[:1] == ["--keys-as-flags"] else words)])
