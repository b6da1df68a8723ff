"""Signing off the challenger, or refusing it."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace

import pandas as pd

from ...config import Gates
from ...display.blocks import Answer, Block, NextStep, Text
from ...display.result import Result
from ...errors import CreditlabError, Refused, UserError
from ...invocation import option
from ...report.gates import gates_table, how_to_override
from ...report.policy import change_answers
from ...tracking.registry.champion import Champion, load_version
from ...tracking.registry.history import Entry, check_reason
from ...tracking.registry.proposals import Proposals, Terms
from ...tracking.registry.versions import ChampionChanged, Registry, Version
from ...tracking.store.client import open_store
from ...tracking.store.provenance import user_name
from ...validation.gates import Gate, GateCode
from ...validation.policy.change import Change
from ..common.versions import reload_gate
from ..promote.promotion import judge_again


@dataclass(frozen=True, repr=False)
class SignOff(Result):
    """The decision on a challenger."""

    FIELDS = ("version", "label", "proposed_by", "promoted", "verdict", "table")

    name: str
    version: int
    label: str
    proposed_by: str
    promoted: bool
    verdict: str
    _gates: list[Gate]
    _change: Change | None = None

    @property
    def table(self) -> pd.DataFrame:
        """The gates, as they were judged now. A refusal judges none."""
        return pd.DataFrame(map(asdict, self._gates))

    def blocks(self) -> Iterator[Block]:
        if self._gates:
            yield gates_table(self._gates)
        yield Text("This records a process. It is not access control: a user is known only by the login name.", "note")
        yield Answer("Result", self.verdict, "error" if self._gates and not self.promoted else "plain")
        yield from change_answers(self._change) if self._change else ()
        yield NextStep(["history", self.name], "list every change")


def sign_off(name: str, *, reason: str, refuse: bool = False, force: bool = False) -> SignOff:
    """Judge the challenger's gates again and make it the champion, or record its refusal.

    Args:
        name: The data's name.
        reason: Why, for the history.
        refuse: Whether to refuse the challenger. The champion stays.
        force: Whether to sign off although a gate fails.

    Raises:
        Refused: A gate failed, and the challenger still waits. The error's `result` has the gates.
    """
    if not reason.strip():
        raise UserError(f"A sign-off needs {option('reason')}, which is kept in the history. Give a reason.")
    check_reason(reason, required=True)
    with open_store() as store:
        registry = Registry(store, name)
        with registry.locked():
            try:
                return _decide(registry, reason, refuse, force)
            except ChampionChanged:
                raise CreditlabError(
                    "Someone else moved the champion just now, so nothing was changed. Try again."
                ) from None


def _decide(registry: Registry, reason: str, refuse: bool, force: bool) -> SignOff:
    proposals, champion = Proposals(registry), registry.champion()
    version, proposal, terms = proposals.pending()
    who, previous = f"Version {version.number} ({version.label})", champion.number if champion else None
    result = SignOff(registry.name, version.number, version.label, proposal.who, False, "", [])
    if previous == version.number:  # an earlier sign-off was stopped before it had removed the alias
        with registry.turn():
            proposals.close()
        return replace(result, promoted=True, verdict=f"{who} is already the champion of {registry.name}.")
    entry = Entry("refuse", version.number, version.run_id, version.label, previous, reason, proposed_by=proposal.who)
    if refuse:
        with registry.turn():
            proposals.require_challenger(version.number)
            proposals.record(entry)
            proposals.close()
        return replace(result, verdict=f"{who} was refused, and is no longer the challenger. The champion stays.")
    if proposals.needs_second_approver and user_name().casefold() == proposal.who.casefold():
        raise UserError(
            f"{who} was proposed by {proposal.who}, and needs a second approver. Have another user sign it off."
        )
    gates, change = _judge(load_version(registry, version), champion, proposal, terms)
    result = replace(result, _gates=gates, _change=change)
    if (failed := ", ".join(gate.name for gate in gates if gate.refuses)) and not force:
        verdict = f"{who} was not signed off, and is still the challenger. Gates not passed: {failed}."
        raise Refused(f"{verdict} {how_to_override()}", replace(result, verdict=verdict))
    entry = replace(entry, action=terms.action, forced=force, gates=list(map(asdict, gates)), policy=proposal.policy)
    with registry.turn():
        proposals.require_challenger(version.number)
        registry.set_champion(replace(entry, threshold=proposal.threshold, min_impact_ratio=proposal.min_impact_ratio))
        if terms.limits["second_approver"] is False:
            proposals.keep_second_approver(False)
        proposals.close()
    return replace(
        result, promoted=True, verdict=f"{who}, proposed by {proposal.who}, is now the champion of {registry.name}."
    )


def _judge(
    challenger: Champion, champion: Version | None, proposal: Entry, terms: Terms
) -> tuple[list[Gate], Change | None]:
    limits = Gates(**terms.limits)
    is_same_champion = proposal.previous == (champion.number if champion else None)
    if terms.action == "promote":
        judged = judge_again(challenger, champion, limits, terms.sets_cutoff and is_same_champion)
        return judged.gates, judged.change
    if not is_same_champion:
        raise UserError(
            f"This recalibrates version {proposal.previous}, which is no longer the champion. "
            f"Give {option('refuse')}, and recalibrate again."
        )
    # The file of outcomes is not stored, and the other gates depend on nothing that can have changed.
    recorded = [Gate(**gate) for gate in proposal.gates if gate["code"] != GateCode.RELOAD]
    return [*recorded, reload_gate(challenger.search, challenger.model, challenger.folder, limits)], None
