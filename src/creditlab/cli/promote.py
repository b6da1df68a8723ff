"""creditlab promote"""

from argparse import Namespace

from ..composition import Composer, parse_overrides
from ..report.gates import gates_table
from ..report.policy import OLD_OUTCOMES, policy_text
from ..tracking.store.client import open_store
from ..verbs.common.resolver import choose
from ..verbs.promote.function import Promotion, promote
from ..verbs.promote.policy import PolicyRequest
from .policy import show_back_test, show_cutoff
from .terminal import say, show, show_audit, suggest


def main(arguments: Namespace) -> None:
    name = arguments.name
    limits = Composer(arguments.config_dir).limits(parse_overrides(arguments.overrides))
    request = PolicyRequest(arguments.threshold, arguments.approve, arguments.points)
    request = request.with_tables(arguments.grades, arguments.reason_texts)
    with open_store() as store:
        candidate = choose(store, name, arguments.model, arguments.run, arguments.by, arguments.split)
        promotion = promote(candidate, limits.gates, request, arguments.force, arguments.reason)
    summary = promotion.summary
    if promotion.already:
        say(f"{summary.label} is already the champion of {name}, as version {promotion.version}. Nothing was changed.")
        show_cutoff(promotion.cutoff)
        return
    say(f"{summary.label}, run {summary.run_id}; {summary.split}", "bold")
    show_audit(promotion.audit)
    show(gates_table(promotion.gates))
    _show_policy(promotion)
    promotion.raise_if_refused()
    how = ", by force" if arguments.force else ""
    say(f"Version {promotion.version} ({summary.label}) is now the champion of {name}{how}.", "bold")
    suggest((["predict", name, "FILE", "-o", "scored.csv"], "score a file"), (["serve", name], "score over REST"))


def _show_policy(promotion: Promotion) -> None:
    if promotion.back_test:
        show_back_test(promotion.back_test, "the test rows")
    show_cutoff(promotion.cutoff)
    if promotion.cutoff and (policy := policy_text(promotion.model.policy, promotion.cutoff.threshold)):
        say(f"Policy: {policy}.")
    if promotion.model.policy.recalibration:
        say(OLD_OUTCOMES, "yellow")
