"""The flags of `creditlab run`, which include Hydra's own."""

from argparse import ArgumentParser
from typing import TYPE_CHECKING

from ...errors import UserError
from ...models.catalogue import FAMILIES
from ..common.flags import add_config_dir, add_settings

if TYPE_CHECKING:
    from ...display.result import Result

_FAMILY_LINES = "\n".join(f"  {entry.name:<13}{entry.help}" for entry in FAMILIES.values())
_KEYS = f"""\
families:
{_FAMILY_LINES}

main keys, default first:
  model=      svm, another family, all for every one that suits the target, or a file in ./conf/model
  data=       german, australian, bank, titanic, or file with data.path=FILE data.target=COLUMN,
              or sql with data.url=URL data.query=SQL
  search=     tpe, grid, random, genetic; search.trials=40, search.sample=ROWS, search.fresh=true
  space=      the model's own, or a grid such as svm_german; model.params.C=1 fixes a value
  balance=    oversample, undersample, smote, weights, none
  objective=  roc_auc, f1, accuracy, f1_accuracy, cost, or another logged metric
  threshold=  auto, profit, cost, rate, f1, native, or a probability
  experiments=  german_study, australian_study, bank_study, titanic_rules, or a file in ./experiments
  seed=0 folds=10 repeats=1 outer_folds=N data.fold=COLUMN test_size=0.2 workers=CORES
  label=TEXT note=TEXT tags.KEY=VALUE

every key with its value: creditlab run --cfg job"""


def add_flags(parser: ArgumentParser) -> None:
    parser.epilog = _KEYS
    add_settings(parser, "see below")
    add_config_dir(parser)
    parser.add_argument("--multirun", "-m", action="store_true", help="run every combination, as in model=svm,knn")
    parser.add_argument(
        "--repeat", metavar="RUN", help="run this stored search again and compare; data.path=FILE if the data has moved"
    )
    parser.add_argument(
        "--like", metavar="NAME|RUN", help="search data.path=FILE with this champion's or run's settings"
    )
    parser.add_argument("--cfg", "-c", choices=["job"], help="print the configuration instead of running")
    parser.add_argument("--package", "-p", metavar="KEY", help="with --cfg: only this part")
    parser.add_argument("--resolve", action="store_true", help="with --cfg: accepted; values are always resolved")
    topics = ["all", "config", "defaults", "defaults-tree", "plugins", "searchpath"]
    parser.add_argument("--info", "-i", nargs="?", const="all", choices=topics, help="print Hydra's view of the files")


def call(
    *,
    settings: list[str],
    config_dir: str | None,
    multirun: bool,
    repeat: str | None,
    like: str | None,
    cfg: str | None,
    package: str | None,
    resolve: bool,
    info: str | None,
) -> "Result | None":
    """Call `run`, or what a flag asks for in its place."""
    from ...composition import Composer, make_job, parse_settings, sweep, swept_values
    from .function import run, run_multiple

    if like is not None and (repeat or multirun or cfg or info):
        raise UserError("--like does not go with --repeat, --multirun, --cfg or --info. Remove them.")
    if repeat is not None:
        if multirun or cfg or info:
            raise UserError("--repeat does not go with --multirun, --cfg or --info. Remove them.")
        from ..repeat.function import repeat as repeat_search

        return repeat_search(repeat, settings=parse_settings(settings), config_dir=config_dir)
    if not (multirun or cfg or info):
        return run(model=None, like=like, settings=parse_settings(settings), config_dir=config_dir)
    composer = Composer(config_dir)
    variants = sweep(settings, composer.options) if multirun else [list(parse_settings(settings).items())]
    if info:
        composer.show_info(info, variants[0])
        return None
    jobs = [make_job(composer, overrides) for overrides in variants]
    if cfg:
        from .configuration import Configuration

        return Configuration.from_jobs(jobs, package)
    return run_multiple(jobs, swept_values(variants))
