"""The policy that a promotion asks for, joined to a search's model."""

import math
from contextlib import suppress
from dataclasses import dataclass, field, replace

import numpy as np

from ...data.sources.policy_tables import NONE, PolicyTable, read_grades, read_reason_texts
from ...data.sources.rules_file import WrittenRule
from ...errors import UserError, listing
from ...invocation import option
from ...scoring import StoredModel
from ...scoring.policy import Grade, Policy, ReasonText, Recalibration
from ...scoring.usage import used_columns
from ...tracking.registry.champion import Champion
from ...tracking.registry.versions import Unusable
from ...tracking.runs.stored_search import StoredSearch
from ...validation.policy.change import Succession
from ...validation.policy.cutoffs import approval_at, every_cutoff, nearest_to
from ...validation.policy.recalibration import shift_to_rate
from ...validation.policy.rows import ScoredRows, binary_output
from ...validation.policy.study import by_whole_points, with_cutoff
from ...validation.summary import SearchSummary
from ..common.arguments import check_share
from ..common.scored_rows import binary_task, out_of_fold
from ..common.succession import predicts_the_same
from .decision_rules import carried_over, rules_for, with_band

_SAME_RATE = 0.1  # two searches of one table have this default rate in common, unless they are weighted differently


@dataclass(frozen=True)
class PolicyRequest:
    """The policy that the user asked for. None means not given, and at most one of the first three is given."""

    threshold: float | None = None
    approve: float | None = None
    points: int | None = None
    grades: list[Grade] | None = None
    reason_texts: list[ReasonText] | None = None
    rules: list[WrittenRule] | None = None
    band: list[float] | None = None  # the ends of the referred band
    flagged: bool | None = None  # whether doubtful inputs are referred

    def __post_init__(self) -> None:
        if len(self._cutoffs) > 1:
            raise UserError(f"Give only one of {option('threshold')}, {option('approve')} and {option('points')}.")
        if self.threshold is not None and not 0 < self.threshold < 1:
            raise UserError(f"{option('threshold')} must be a probability between 0 and 1, not {self.threshold}.")
        if self.points is not None and self.points % 1:
            raise UserError(f"{option('points')} must be a whole number, not {self.points}.")
        check_share(self.approve)

    def with_tables(self, grades: PolicyTable | None, reason_texts: PolicyTable | None) -> "PolicyRequest":
        return replace(
            self,
            grades=None if grades is None else read_grades(grades),
            reason_texts=None if reason_texts is None else read_reason_texts(reason_texts),
        )

    @property
    def _cutoffs(self) -> list[float]:
        return [one for one in (self.threshold, self.approve, self.points) if one is not None]

    @property
    def sets_cutoff(self) -> bool:
        return bool(self._cutoffs)


@dataclass(frozen=True)
class ChosenPolicy:
    """A search's model with its policy, and where the parts that the user did not ask for came from."""

    model: StoredModel
    cutoff_origin: str = ""
    warnings: list[str] = field(default_factory=list)


def choose_policy(
    search: StoredSearch, request: PolicyRequest, champion: Champion | None, succession: Succession | None
) -> ChosenPolicy:
    """Join a search's model to the policy that was asked for. Whatever was not asked for is kept from the champion.

    `succession` is given if both models give PDs.
    """
    model = search.model()
    _refuse_unsuited(search.summary, request)
    if model.output["task"] != "binary":
        return ChosenPolicy(model)
    if champion and not predicts_the_same(champion.model, model):
        champion = None
    standing = champion.model.policy if champion and search.summary.task.is_pd else Policy()
    policy = Policy(
        grades=standing.grades if request.grades is None else request.grades,
        reason_texts=standing.reason_texts if request.reason_texts is None else request.reason_texts,
    )
    model = replace(model, policy=policy)
    _require_texts(model, carried_over=request.reason_texts is None)
    chosen = _with_recalibration(search, model, champion) if champion else ChosenPolicy(model)
    if request.sets_cutoff:
        chosen = replace(chosen, model=_with_asked_cutoff(search, chosen.model, request, succession))
    elif champion:
        model, kept = _with_champions_cutoff(search, chosen.model, champion, succession)
        chosen = replace(chosen, model=model, cutoff_origin=f"{kept} as version {champion.version.number}")
    is_same_search = champion is not None and champion.version.run_id == search.run_id
    return replace(chosen, model=_with_rules(search.summary, chosen.model, request, standing, is_same_search))


def _with_rules(
    summary: SearchSummary, model: StoredModel, request: PolicyRequest, standing: Policy, is_same_search: bool
) -> StoredModel:
    decisions = with_band(standing.decisions, request.band, binary_output(model)["threshold"])
    if request.rules is not None:
        decisions = replace(decisions, rules=rules_for(request.rules, model, summary))
    elif not is_same_search:
        decisions = replace(decisions, rules=carried_over(decisions.rules, model, summary))
    if request.flagged is not None:
        decisions = replace(decisions, refers_flagged=request.flagged)
    return replace(model, policy=replace(model.policy, decisions=decisions))


def _refuse_unsuited(summary: SearchSummary, request: PolicyRequest) -> None:
    asked = ["refer_below" if name == "band" else name for name, value in vars(request).items() if value is not None]
    if summary.task.name != "binary" and asked:
        raise UserError(f"A {summary.task.name} model has no threshold, grades or reasons. Remove {option(asked[0])}.")
    for name in asked:
        if name != "threshold":
            binary_task(summary, option(name))


def _with_recalibration(search: StoredSearch, model: StoredModel, champion: Champion) -> ChosenPolicy:
    """Keep the champion's recalibration if this search has the same outcomes, since they are just as outdated."""
    standing = champion.model.policy.recalibration
    if standing is None or champion.version.run_id == search.run_id:
        return ChosenPolicy(replace(model, policy=replace(model.policy, recalibration=standing)))
    with suppress(Unusable):
        ours, theirs = out_of_fold(search, model), out_of_fold(champion.search, champion.model)
        tables = [set(one.evaluated_model().identity.tables) for one in (search, champion.search)]
        rates = [np.average(rows.y, weights=rows.weight) for rows in (ours, theirs)]
        if tables[0] & tables[1] and math.isclose(rates[0], rates[1], rel_tol=_SAME_RATE):
            rate = float(np.average(theirs.probability(champion.model.policy), weights=theirs.weight))
            # A slope corrects one model's scores, so only the level carries over.
            basis = f"the mean PD of version {champion.version.number}, {rate:.2%}"
            level = Recalibration(1.0, shift_to_rate(model.policy, ours, rate), standing.error, basis)
            return ChosenPolicy(replace(model, policy=replace(model.policy, recalibration=level)))
    dropped = (
        f"Version {champion.version.number} was recalibrated to {standing.basis}. This model was built on other "
        "outcomes, so it keeps its own PDs. Recalibrate it if those outcomes are outdated too."
    )
    return ChosenPolicy(model, warnings=[dropped])


def _with_champions_cutoff(
    search: StoredSearch, model: StoredModel, champion: Champion, succession: Succession | None
) -> tuple[StoredModel, str]:
    """Return the model with the champion's rule, and say what is kept."""
    standing, threshold = champion.model.policy, binary_output(champion.model)["threshold"]
    if champion.version.run_id == search.run_id:
        policy = replace(model.policy, points_scale=standing.points_scale, approval_rate=standing.approval_rate)
        return with_cutoff(model, policy, threshold), "the same cut-off"
    if standing.approval_rate is None or succession is None or succession.common is None:
        return with_cutoff(model, by_whole_points(model), threshold), "the same probability"
    common = succession.common
    present = approval_at(common.before, standing, threshold).approval_rate
    if present.low <= standing.approval_rate <= present.high and not succession.is_booked:
        own = replace(out_of_fold(search, model), declined=common.after.declined)
        kept = _approving(model, own, standing.approval_rate)
    else:
        # A recalibration or other applicants have moved the rate since it was set. Lending stays as it is now.
        kept = _approving(model, common.after, present.value)
    return kept, "the same approval rate"


def _approving(model: StoredModel, rows: ScoredRows, rate: float) -> StoredModel:
    policy = replace(by_whole_points(model), approval_rate=rate)
    table = every_cutoff(rows, policy)
    return with_cutoff(model, policy, float(table["threshold"][nearest_to(table, rate)]))


def _with_asked_cutoff(
    search: StoredSearch, model: StoredModel, request: PolicyRequest, succession: Succession | None
) -> StoredModel:
    policy = by_whole_points(model)
    if request.threshold is not None:
        return with_cutoff(model, policy, request.threshold)
    if request.approve is not None:
        return _approving(model, _applicants(search, model, succession), request.approve)
    assert request.points is not None
    if not policy.points_scale:
        raise UserError(f"{search.summary.label} has no points. Use {option('approve')} or {option('threshold')}.")
    points = every_cutoff(out_of_fold(search, model), policy)["points"]
    lowest, highest = points.min(), points.max()
    if not lowest - (highest - lowest) <= request.points <= highest:
        raise UserError(
            f"{request.points} points are outside this scorecard's range, {lowest} to {highest}. "
            f"Change {option('points')}; cutoff shows what each value approves."
        )
    return with_cutoff(model, policy, policy.threshold_at(request.points))


def _applicants(search: StoredSearch, model: StoredModel, succession: Succession | None) -> ScoredRows:
    """Return the rows of which an approval rate is a share."""
    if succession is None or not succession.is_booked:
        return out_of_fold(search, model)
    if succession.common is None:
        raise UserError(
            f"{search.summary.label} was built on booked loans, which give no approval rate, and it cannot score the "
            f"champion's applicants. Use {option('threshold')} in place of {option('approve')}."
        )
    return succession.common.after


def _require_texts(model: StoredModel, carried_over: bool) -> None:
    if not model.policy.reason_texts:
        return
    used = dict.fromkeys(model.columns[j].input_name for j in sorted(used_columns(model.pipeline)))
    if lacking := [f"'{name}'" for name in used if model.policy.reason_of(name) is None]:
        whose = "The champion's reason texts, which carry over," if carried_over else "The reason texts"
        raise UserError(
            f"{whose} have none for {listing(lacking)}, which this model uses. "
            f"Give {option('reason_texts')} a file with a row for each, or the word {NONE}."
        )
