"""The rules and referrals that a promotion asks for, or keeps from the champion."""

import math
from collections.abc import Sequence
from dataclasses import replace

from ...data.schema.metadata_columns import MetadataColumns
from ...data.schema.roles import as_number
from ...data.sources.policy_tables import NONE
from ...data.sources.rules_file import WrittenRule, match_rules
from ...errors import UserError, require_choice
from ...invocation import option
from ...scoring import StoredModel
from ...scoring.columns import raw_names
from ...scoring.decisions import DecisionRules, Rule
from ...validation.summary import SearchSummary


def band_of(below: float | str | None, above: float | str | None) -> list[float] | None:
    """Return the ends of the referred band that were given, or None if neither was."""
    given = {name: end for name, end in {"refer_below": below, "refer_above": above}.items() if end is not None}
    ends = {name: as_number(str(end)) or math.nan for name, end in given.items() if end != NONE}
    for name, end in ends.items():
        if not 0 < end < 1:
            raise UserError(f"{option(name)} must be a probability between 0 and 1, or {NONE}, not {given[name]}.")
    return sorted(ends.values()) if given else None


def refers_flagged(flagged: str | None) -> bool | None:
    if flagged is not None:
        require_choice(option("flagged"), flagged, ["refer", "approve"])
    return None if flagged is None else flagged == "refer"


def rules_for(written: Sequence[WrittenRule], model: StoredModel, summary: SearchSummary) -> list[Rule]:
    """Build the rules on the columns of a search."""
    kinds = {column["column"]: column["kind"] for column in summary.profile["columns"]}
    return match_rules(written, model, kinds, MetadataColumns.from_dict(summary.metadata_columns).readers)


def carried_over(rules: Sequence[Rule], model: StoredModel, summary: SearchSummary) -> list[Rule]:
    """Build the champion's rules again, so that each column is read as another search reads it."""
    written = [
        WrittenRule(one.condition.formula, one.then, one.reason, one.code, raw_names([one.condition])) for one in rules
    ]
    try:
        return rules_for(written, model, summary)
    except UserError as error:
        fix = f"Give {option('rules')} a file, or the word {NONE}."
        raise UserError(f"The champion's rules carry over, and do not fit this search. {fix} {error}") from None


def with_band(rules: DecisionRules, ends: list[float] | None, threshold: float) -> DecisionRules:
    """Return the rules with the band between `ends`, or else with their own. One end alone reaches to the cut-off."""
    low, high = rules.refer_from, rules.refer_to
    if ends is not None and len(ends) == 2:
        low, high = ends
    elif ends is not None:
        low, high = (
            next((one for one in ends if one < threshold), None),
            next((one for one in ends if one >= threshold), None),
        )
    if not (low or threshold) <= threshold <= (high or threshold):
        whose = "The champion's referred band, which carries over," if ends is None else "The referred band"
        band = " to ".join(f"{end:.4g}" if end else "the cut-off" for end in (low, high))
        raise UserError(
            f"{whose} is from {band}, and the cut-off of {threshold:.4g} is outside it. "
            f"Set {option('refer_below')} and {option('refer_above')} around the cut-off, or to {NONE}."
        )
    return replace(rules, refer_from=low, refer_to=high)
