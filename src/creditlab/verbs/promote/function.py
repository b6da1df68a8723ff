"""Making a search's model the champion."""

from dataclasses import replace
from pathlib import Path

from ...composition import Composer
from ...data.sources.policy_tables import PolicyTable
from ...data.sources.rules_file import RulesSource, read_rules
from ...errors import UserError
from ...invocation import option
from ...tracking.store.client import open_store
from ..common.arguments import Settings, builtin_value, overrides_of
from ..common.resolver import find_search
from .decision_rules import band_of, refers_flagged
from .policy import PolicyRequest
from .promotion import Mode, promote_search
from .result import PromotionResult


def promote(
    name: str,
    *,
    model: str | None = None,
    run: str | None = None,
    threshold: float | None = None,
    force: bool = False,
    reason: str = "",
    approve: float | None = None,
    points: int | None = None,
    grades: PolicyTable | None = None,
    reason_texts: PolicyTable | None = None,
    rules: RulesSource | None = None,
    refer_below: float | str | None = None,
    refer_above: float | str | None = None,
    flagged: str | None = None,
    dry_run: bool = False,
    propose: bool = False,
    by: str | None = None,
    split: str | None = None,
    settings: Settings = None,
    config_dir: str | Path | None = None,
) -> PromotionResult:
    """Make the best search the champion if it passes the gates, and return the gates.

    Without `threshold`, `approve` or `points`, the champion's cut-off rule is kept.

    Args:
        name: The data's name.
        model: The label of the search to promote, or a family for its best search.
        run: The run id of the search to promote, or its first characters.
        threshold: Approve applicants whose probability of default is under this.
        force: Whether to promote although a gate fails. It needs `reason`.
        reason: Why, for the history.
        approve: Approve this share of applicants, such as 0.8.
        points: For a scorecard, approve this many points or more.
        grades: A master scale with the columns `grade` and `upper`, as a data frame or a path; or "none".
        reason_texts: A table with the columns `column`, `code` and `text`, as a data frame or a path; or "none".
        rules: A YAML file or a list of dictionaries, each with `when`, `then`, `reason` and perhaps `code`; or "none".
        refer_below: The PD under the cut-off from which applicants are referred; or "none".
        refer_above: The PD over the cut-off up to which applicants are referred; or "none".
        flagged: "refer" or "approve", for an applicant under the cut-off whose inputs are doubtful.
        dry_run: Whether to only judge the gates, and change nothing.
        propose: Whether to register the version as the challenger, for `sign_off`, and keep the champion.
        by: The metric that decides which search is best. By default it is the searches' objective.
        split: The id of the split to look in. By default it is that of the latest search.
        settings: Limits of the gates, as in `{"gates.max_calibration_error": 0.05}`.
        config_dir: A folder with your limits.yaml, in addition to ./conf.

    Raises:
        Refused: A gate failed. The error's `result` has the gates.
    """
    if dry_run and propose:
        raise UserError(f"Give only one of {option('dry_run')} and {option('propose')}.")
    mode: Mode = "dry run" if dry_run else "propose" if propose else "promote"
    limits = Composer(config_dir).limits(overrides_of(settings)).gates
    request = PolicyRequest(*builtin_value([threshold, approve, points])).with_tables(grades, reason_texts)
    written = None if rules is None else read_rules(rules)
    request = replace(request, rules=written, band=band_of(refer_below, refer_above), flagged=refers_flagged(flagged))
    with open_store() as store:
        promotion = promote_search(
            find_search(store, name, model, run, by, split), limits, request, force, reason, mode
        )
    result = PromotionResult.from_promotion(name, promotion, force)
    result.raise_if_failed()
    return result
