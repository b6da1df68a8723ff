"""The searches that one `run` command asks for."""

from dataclasses import dataclass, field

from .run import Config


@dataclass(frozen=True)
class Job:
    searches: list[Config]
    several: bool = False  # it continues after a failed search, and ends with a comparison
    skips_unsuited: bool = False
    published: dict[str, dict[str, float]] = field(default_factory=dict)  # published test metrics, by label
