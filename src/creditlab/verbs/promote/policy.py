"""The policy that a promotion asks for, joined to a search's model."""

from dataclasses import dataclass, replace

from ...data.sources.policy_tables import NONE, PolicyTable, read_grades, read_reason_texts
from ...errors import UserError, listing
from ...invocation import option
from ...scoring import StoredModel
from ...scoring.policy import Grade, Policy, ReasonText
from ...scoring.usage import used_columns
from ...tracking.registry.champion import Champion
from ...tracking.runs.stored_search import StoredSearch
from ...validation.policy.cutoffs import every_cutoff, nearest_to
from ...validation.policy.rows import binary_output
from ...validation.policy.study import by_whole_points, with_cutoff
from ..common.arguments import check_share
from ..common.scored_rows import out_of_fold


@dataclass(frozen=True)
class PolicyRequest:
    """The policy that the user asked for. None means not given, and at most one of the first three is given."""

    threshold: float | None = None
    approve: float | None = None
    points: int | None = None
    grades: list[Grade] | None = None
    reason_texts: list[ReasonText] | None = None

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
    def is_only_tables(self) -> bool:
        return not self._cutoffs and self != PolicyRequest()


def model_with_policy(search: StoredSearch, request: PolicyRequest, champion: Champion | None) -> StoredModel:
    """Return the search's model with the policy that was asked for.

    Grades and reason texts carry over from any champion, and a recalibration from a champion of the same search.
    """
    model = search.model()
    if model.output["task"] != "binary":
        if asked := [name for name, value in vars(request).items() if value is not None]:
            flag = option(asked[0])
            raise UserError(f"A {model.output['task']} model has no threshold, grades or reasons. Remove {flag}.")
        return model
    standing = champion.model.policy if champion else Policy()
    is_same_search = champion is not None and champion.version.run_id == search.run_id
    policy = Policy(
        recalibration=standing.recalibration if is_same_search else None,
        grades=standing.grades if request.grades is None else request.grades,
        reason_texts=standing.reason_texts if request.reason_texts is None else request.reason_texts,
    )
    model = replace(model, policy=policy)
    _require_texts(model, carried_over=request.reason_texts is None)
    if champion and is_same_search and request.is_only_tables:
        kept = replace(policy, points_scale=standing.points_scale)
        return with_cutoff(model, kept, binary_output(champion.model)["threshold"])
    return _with_asked_cutoff(search, model, request)


def _with_asked_cutoff(search: StoredSearch, model: StoredModel, request: PolicyRequest) -> StoredModel:
    if request.threshold is not None:
        return with_cutoff(model, model.policy, request.threshold)
    if request.approve is None and request.points is None:
        return model
    policy = by_whole_points(model)
    table = every_cutoff(out_of_fold(search, model), policy)
    if request.approve is not None:
        return with_cutoff(model, policy, float(table["threshold"][nearest_to(table, request.approve)]))
    assert request.points is not None
    if not policy.points_scale:
        raise UserError(f"{search.summary.label} has no points. Use {option('approve')} or {option('threshold')}.")
    lowest, highest = table["points"].min(), table["points"].max()
    span = highest - lowest
    if not lowest - span <= request.points <= highest:
        raise UserError(
            f"{request.points} points are outside this scorecard's range, {lowest} to {highest}. "
            f"Change {option('points')}; cutoff shows what each value approves."
        )
    return with_cutoff(model, policy, policy.threshold_at(request.points))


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
