"""What one command asks for."""

from dataclasses import dataclass, field

from .run import Config


@dataclass(frozen=True)
class Job:
    searches: list[Config]
    several: bool = False  # it goes on past a failed search, and ends with a comparison
    skips_unsuited: bool = False
    published: dict[str, dict[str, float]] = field(default_factory=dict)  # test figures by label
