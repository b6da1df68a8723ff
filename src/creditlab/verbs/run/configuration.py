"""The result of `creditlab run --cfg job`."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Any

import yaml

from ...config import Job
from ...data.sources.credentials import redact_within
from ...display.blocks import Block, Code
from ...display.result import Result
from ...errors import require_choice


@dataclass(frozen=True, repr=False)
class Configuration(Result):
    """The composed configuration of each search, without passwords."""

    FIELDS = ("searches",)

    searches: list[Any]

    @classmethod
    def from_jobs(cls, jobs: list[Job], package: str | None) -> "Configuration":
        """Collect the jobs' configurations, or only their part under the key `package`."""
        parts: list[Any] = [asdict(config) for job in jobs for config in job.searches]
        for name in package.split(".") if package else ():
            require_choice("--package", name, parts[0] if isinstance(parts[0], dict) else ())
            parts = [part.get(name) for part in parts]
        return cls(redact_within(parts))

    def blocks(self) -> Iterator[Block]:
        yield Code(yaml.safe_dump_all(self.searches, sort_keys=False, allow_unicode=True))
