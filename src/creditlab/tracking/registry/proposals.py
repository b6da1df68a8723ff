"""Versions that wait for a sign-off under the alias `challenger`. This records a process, and is not access control."""

import json
from dataclasses import dataclass
from typing import Any, Literal

from ...errors import UserError
from ...invocation import option
from .history import Entry
from .versions import Registry, Version

CHALLENGER = "challenger"
FORMAT_VERSION = 1
_SECOND_APPROVER = "creditlab.second_approver"
_ENTRY, _TERMS = "mlflow.creditlab.review.", "mlflow.creditlab.terms."  # the prefix hides them in MLflow's UI


@dataclass(frozen=True)
class Terms:
    """What a sign-off needs to judge a proposal again."""

    action: Literal["promote", "recalibrate"]
    limits: dict[str, Any]  # the fields of `Gates`
    sets_cutoff: bool = False


class Proposals:
    """The proposals and refusals of one registered model. Write only within the registry's `turn`."""

    def __init__(self, registry: Registry) -> None:
        self._registry = registry
        self._client, self._name = registry.client, registry.name

    @property
    def needs_second_approver(self) -> bool:
        return self._registry.tags_and_aliases()[0].get(_SECOND_APPROVER) == "true"

    def keep_second_approver(self, is_needed: bool) -> None:
        self._client.set_registered_model_tag(self._name, _SECOND_APPROVER, str(is_needed).lower())

    def refuse_alone(self, asked: bool | None) -> None:
        """Refuse a change of champion without a proposal, if a second approver is asked for or was before."""
        if asked or self.needs_second_approver:
            raise UserError(
                f"'{self._name}' needs a second approver. Add {option('propose')}, and have another user sign it off."
            )

    def challenger(self) -> Version | None:
        return self._challenger_among(self._registry.tags_and_aliases()[1])

    def _challenger_among(self, aliases: dict[str, Any]) -> Version | None:
        number = aliases.get(CHALLENGER)
        return self._registry.version(int(number)) if number else None

    def pending(self) -> tuple[Version, Entry, Terms]:
        """Return the challenger with its proposal."""
        tags, aliases = self._registry.tags_and_aliases()
        version = self._challenger_among(aliases)
        if version is None or f"{_ENTRY}{version.number}.propose" not in tags:
            self._registry.store.existing_experiment(self._name)
            raise UserError(f"'{self._name}' has no proposed challenger. Propose one with promote {option('propose')}.")
        terms = json.loads(tags[f"{_TERMS}{version.number}"])
        if terms.pop("format_version") > FORMAT_VERSION:
            raise UserError("This proposal was written by a later version of creditlab. Upgrade to read it.")
        return version, Entry.from_json(tags[f"{_ENTRY}{version.number}.propose"]), Terms(**terms)

    def entries(self) -> list[Entry]:
        found = (
            Entry.from_json(text)
            for key, text in self._registry.tags_and_aliases()[0].items()
            if key.startswith(_ENTRY)
        )
        return sorted(found, key=lambda entry: (entry.version, entry.action))

    def propose(self, entry: Entry, terms: Terms) -> None:
        """Record the proposal of a registered version, which replaces any earlier challenger."""
        if terms.limits["second_approver"]:
            self.keep_second_approver(True)
        stored = json.dumps({"format_version": FORMAT_VERSION, **vars(terms)})
        self._client.set_registered_model_tag(self._name, f"{_TERMS}{entry.version}", stored)
        self.record(entry)
        self._client.set_registered_model_alias(self._name, CHALLENGER, str(entry.version))

    def record(self, entry: Entry) -> None:
        self._client.set_registered_model_tag(self._name, f"{_ENTRY}{entry.version}.{entry.action}", entry.to_json())

    def require_challenger(self, number: int) -> None:
        if (version := self.challenger()) is None or version.number != number:
            raise UserError(
                f"Version {number} stopped being the challenger just now, so nothing was changed. Look at the history."
            )

    def close(self) -> None:
        self._client.delete_registered_model_alias(self._name, CHALLENGER)
