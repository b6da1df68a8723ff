"""creditlab promote"""

from argparse import Namespace

from ..composition import Composer, parse_overrides
from ..lifecycle.choose import choose
from ..lifecycle.promote import promote
from ..report.gates_table import gates_table
from ..tracking.store import open_store
from .terminal import say, show, suggest


def main(arguments: Namespace) -> None:
    name = arguments.name
    limits = Composer(arguments.config_dir).limits(parse_overrides(arguments.overrides))
    with open_store() as store:
        candidate = choose(store, name, arguments.model, arguments.run, arguments.by, arguments.split)
        promotion = promote(candidate, limits.gates, arguments.threshold, arguments.force, arguments.reason)
    summary = promotion.summary
    if promotion.already:
        say(f"{summary.label} is already the champion of {name}, as version {promotion.version}. Nothing was changed.")
        return
    say(f"{summary.label}, run {summary.run_id}; {summary.split}", "bold")
    show(gates_table(promotion.gates))
    promotion.raise_if_refused()
    how = ", by force" if arguments.force else ""
    say(f"Version {promotion.version} ({summary.label}) is now the champion of {name}{how}.", "bold")
    suggest((["predict", name, "FILE", "-o", "scored.csv"], "score a file"), (["serve", name], "score over REST"))
