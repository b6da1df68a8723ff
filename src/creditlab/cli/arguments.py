"""The verbs and their flags."""

import argparse
import re
import shlex
from collections.abc import Sequence
from pathlib import Path

from .. import __version__
from ..models.catalogue import FAMILIES

_TOUR = """\
a first tour, in an empty folder:
  creditlab example
  creditlab run model=all data=loans
  creditlab compare loans -o report.html
  creditlab promote loans
  creditlab predict loans applicants.csv -o scored.csv

on your own table:
  creditlab run model=all data=file data.path=FILE data.target=COLUMN

exit status: 0 done, 1 could not be done, 2 a mistake in the command or data, 3 a gate, limit or repeat failed"""

_FAMILY_LINES = "\n".join(f"  {entry.name:<13}{entry.help}" for entry in FAMILIES.values())

_RUN_KEYS = f"""\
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
  threshold=  native, f1, cost, profit, or a probability
  experiments=  german_study, australian_study, bank_study, titanic_rules, or a file in ./experiments
  seed=0 folds=10 test_size=0.2 workers=CORES label=TEXT

every key with its value: creditlab run --cfg job"""

_TOKEN = "With CREDITLAB_TOKEN set, requests need the header 'Authorization: Bearer TOKEN'."
_READING_KEYS = "data.header, data.sheet, data.separator, data.encoding, data.decimal, or data.url with data.query"


def make_parser() -> argparse.ArgumentParser:
    plain = argparse.RawDescriptionHelpFormatter
    parser = argparse.ArgumentParser(
        "creditlab",
        description="Which model should I use, how sure am I, and how do I put it to work?",
        epilog=_TOUR,
        formatter_class=plain,
    )
    parser.add_argument("--version", action="version", version=f"creditlab {__version__}")
    verbs = parser.add_subparsers(dest="verb", metavar="VERB", required=True)

    def verb(name: str, does: str, named: bool = True, epilog: str | None = None) -> argparse.ArgumentParser:
        one = verbs.add_parser(
            name, help=does, description=does[0].upper() + does[1:] + ".", epilog=epilog, formatter_class=plain
        )
        one.add_argument("--verbose", "-v", action="store_true", help="log each step and libraries' warnings to stderr")
        if named:
            one.add_argument("name", help="the data's name: data.name, or the file's stem")
        return one

    def keys(one: argparse.ArgumentParser, which: str, config_dir: bool = True) -> None:
        one.add_argument("overrides", nargs="*", default=[], metavar="KEY=VALUE", help=which)
        if config_dir:
            one.add_argument(
                "--config-dir", "-cd", metavar="FOLDER", help="your own configuration files (./conf is always read)"
            )

    def ranking(one: argparse.ArgumentParser) -> None:
        one.add_argument(
            "--by", metavar="METRIC", help="rank by this corrected metric (default: the searches' objective)"
        )
        one.add_argument("--split", metavar="ID", help="which data and split (default: that of the latest search)")

    def address(one: argparse.ArgumentParser, port: int) -> None:
        one.add_argument("--host", default="127.0.0.1", help="default: %(default)s, this machine only")
        one.add_argument("--port", type=int, default=port, help="default: %(default)s")

    example = verb("example", "write a synthetic loan book to try everything on", named=False)
    example.add_argument("folder", nargs="?", type=Path, default=Path(), help="made if need be (default: this one)")

    run = verb("run", "search for the best model, with every trial in MLflow", named=False, epilog=_RUN_KEYS)
    keys(run, "see below")
    run.add_argument("--multirun", "-m", action="store_true", help="run every combination, as in model=svm,knn")
    run.add_argument(
        "--repeat", metavar="RUN", help="run this stored search again and compare; data.path=FILE if the data has moved"
    )
    run.add_argument("--cfg", "-c", choices=["job"], help="print the configuration instead of running")
    run.add_argument("--package", "-p", metavar="KEY", help="with --cfg: only this part")
    run.add_argument("--resolve", action="store_true", help="with --cfg: accepted; values are always resolved")
    topics = ["all", "config", "defaults", "defaults-tree", "plugins", "searchpath"]
    run.add_argument("--info", "-i", nargs="?", const="all", choices=topics, help="print Hydra's view of the files")

    keys(verb("check", "profile the data and look for traps, without fitting", named=False), "the data keys of run")

    compare = verb("compare", "rank the searches, and say which differences are real")
    ranking(compare)
    compare.add_argument(
        "--against", metavar="LABEL", help="test the others against this model or benchmark (default: the leader)"
    )
    compare.add_argument("--models", nargs="+", default=[], metavar="LABEL", help="rank only these")
    compare.add_argument(
        "--output", "-o", type=Path, metavar="FILE", help="write the report (.html) or the table (.csv, .json)"
    )

    cutoff = verb("cutoff", "show what each cut-off approves and earns, and recommend one")
    cutoff.add_argument("file", nargs="?", help="rows with outcomes (default: the search's out-of-fold rows)")
    keys(cutoff, _READING_KEYS, config_dir=False)
    cutoff.add_argument("--model", metavar="LABEL", help="this search (default: the champion, or else the leader)")
    cutoff.add_argument("--against", metavar="LABEL", help="the swap set against this model or benchmark")
    cutoff.add_argument("--approve", type=float, metavar="SHARE", help="study the cut-off that approves this share")
    cutoff.add_argument(
        "--output", "-o", type=Path, metavar="FILE", help="write the table: .csv, .tsv, .parquet, .xlsx"
    )
    cutoff.add_argument("--propose-grades", type=Path, metavar="FILE", help="write a master scale for promote --grades")
    cutoff.add_argument("--grade-count", type=int, metavar="N", help="of the proposed scale (default: 10)")

    promote = verb("promote", "make the leader the champion, if it passes the gates")
    keys(promote, "limits, as in gates.max_calibration_error=0.05")
    which = promote.add_mutually_exclusive_group()
    which.add_argument("--model", metavar="FAMILY", help="the best search of this family or label")
    which.add_argument("--run", metavar="ID", help="this search's run; the first characters will do")
    ranking(promote)
    cut = promote.add_mutually_exclusive_group()
    cut.add_argument("--threshold", type=float, metavar="P", help="call a row positive from this probability")
    cut.add_argument("--approve", type=float, metavar="SHARE", help="approve this share of applicants, such as 0.8")
    cut.add_argument("--points", type=int, metavar="N", help="for a scorecard: approve these points and more")
    promote.add_argument("--grades", metavar="FILE", help="a master scale, with the columns grade and upper; or none")
    promote.add_argument("--reason-texts", metavar="FILE", help="with the columns column, code and text; or none")
    promote.add_argument("--force", action="store_true", help="promote although a gate fails; needs --reason")
    promote.add_argument("--reason", default="", metavar="TEXT", help="kept in the history")

    recalibrate = verb("recalibrate", "move the champion's probabilities to a new level, as a new version")
    recalibrate.add_argument("file", nargs="?", help="rows with recent outcomes; leave it out for --rate")
    keys(recalibrate, _READING_KEYS, config_dir=False)
    recalibrate.add_argument("--rate", type=float, metavar="R", help="the bad rate to move to, such as 0.04")
    recalibrate.add_argument("--slope", action="store_true", help="learn the slope from the outcomes too")
    recalibrate.add_argument("--reason", default="", metavar="TEXT", help="kept in the history")

    verb("rollback", "restore the champion before").add_argument(
        "--reason", default="", metavar="TEXT", help="kept in the history"
    )
    verb("history", "list promotions, recalibrations and rollbacks")

    document = verb("document", "write the champion's development document, for a validator")
    subject = document.add_mutually_exclusive_group()
    subject.add_argument("--model", metavar="LABEL", help="this search (default: the champion, or else the leader)")
    subject.add_argument("--run", metavar="ID", help="this search's run; the first characters will do")
    subject.add_argument("--version", type=int, metavar="N", help="this registered version")
    document.add_argument("--notes", type=Path, metavar="FILE", help="the purpose and your own remarks, in Markdown")
    document.add_argument("--output", "-o", type=Path, required=True, metavar="FILE", help=".html")

    bins = verb("bins", "write a scorecard's bins as a file to edit, for model.params.bins")
    bins.add_argument(
        "--model", metavar="LABEL", help="the latest scorecard with this label (default: the latest of all)"
    )
    bins.add_argument("--output", "-o", type=Path, required=True, metavar="FILE", help=".yaml")
    bins.add_argument("--force", action="store_true", help="replace the file if it holds something else")

    predict = verb("predict", "score a file with the champion")
    predict.add_argument("file", nargs="?", help="any file that run reads; leave it out for data.url and data.query")
    keys(predict, _READING_KEYS, config_dir=False)
    predict.add_argument(
        "--output", "-o", type=Path, required=True, metavar="FILE", help=".csv, .tsv, .parquet or .xlsx"
    )
    predict.add_argument("--model", metavar="LABEL", help="score with this search instead of the champion")
    predict.add_argument(
        "--strict",
        action="store_true",
        help="refuse flagged rows: unseen levels, unreadable or far values, unexpected blanks",
    )
    predict.add_argument(
        "--reasons", type=int, default=0, metavar="N", help="the N columns behind each positive decision"
    )
    predict.add_argument("--explain", action="store_true", help="for a rules model: each class's nearest rule")
    predict.add_argument("--times", type=float, nargs="+", default=[], metavar="T", help="for a survival model: when")

    monitor = verb("monitor", "compare new rows with those the champion was trained on")
    monitor.add_argument("file", nargs="?", help="new rows, with outcomes if you have them; or data.url and data.query")
    keys(monitor, f"limits, as in monitor.max_psi=0.2; {_READING_KEYS}")
    monitor.add_argument(
        "--by", metavar="COLUMN[:month|:quarter]", help="judge each period, or each value of this column, on its own"
    )
    monitor.add_argument("--output", "-o", type=Path, metavar="FILE", help="write a page (.html)")

    export = verb("export", "write the champion as SQL or PMML, with rows to check it by")
    keys(export, f"for --verify: {_READING_KEYS}", config_dir=False)
    export.add_argument("--output", "-o", type=Path, required=True, metavar="FILE", help=".sql or .pmml")
    export.add_argument(
        "--dialect", help="postgres (default), sqlite, duckdb, sqlserver, oracle, snowflake, bigquery or spark"
    )
    export.add_argument("--table", metavar="NAME", help="the table that the query reads (default: applicants)")
    export.add_argument("--keep", nargs="+", default=[], metavar="COLUMN", help="give only these beside the outputs")
    export.add_argument("--reasons", type=int, metavar="N", help="default: 3 with reason texts or in a PMML scorecard")
    export.add_argument("--verify", type=Path, metavar="FILE", help="prove the query on these rows too")

    serve = verb("serve", "serve the champion over REST, and follow promotions and rollbacks", epilog=_TOKEN)
    address(serve, 5001)
    serve.add_argument("--version", type=int, metavar="N", help="serve this version, whichever is the champion")
    serve.add_argument("--workers", type=int, default=1, metavar="N", help="processes (default: %(default)s)")
    serve.add_argument("--log", type=Path, metavar="FILE", help="append each decision to this .jsonl file")
    serve.add_argument(
        "--max-body-mb", type=int, default=16, metavar="N", help="refuse larger requests (default: %(default)s)"
    )

    ui = verb("ui", "open MLflow's UI on this store", named=False)
    ui.add_argument("name", nargs="?", help="whose searches to open on (default: those of the latest search)")
    address(ui, 5000)
    return parser


def parse(argv: Sequence[str]) -> argparse.Namespace:
    parser = make_parser()
    # argparse stops collecting keys at the first flag, so those after it come back as leftovers.
    arguments, rest = parser.parse_known_args(argv or ["--help"])
    if rest and (not hasattr(arguments, "overrides") or any(word.startswith("-") for word in rest)):
        parser.error(f"unrecognized arguments: {' '.join(rest)}")
    arguments.overrides = [*getattr(arguments, "overrides", []), *rest]
    if arguments.verb == "run" and arguments.repeat is not None:
        if arguments.multirun or arguments.cfg or arguments.info:
            parser.error("--repeat does not go with --multirun, --cfg or --info")
        arguments.verb = "repeat"
    if hasattr(arguments, "file"):
        _tell_file_from_keys(arguments)
    arguments.command = shlex.join(["creditlab", *argv])
    return arguments


def _tell_file_from_keys(arguments: argparse.Namespace) -> None:
    """The file may be left out, and argparse then takes the first key for it. After a flag, it takes it for a key."""
    words = arguments.overrides if arguments.file is None else [arguments.file, *arguments.overrides]
    if words and not re.match(r"[+~]*(data|monitor|hydra)\.[\w.]+=", words[0]):
        arguments.file = Path(words[0])
        arguments.overrides = words[1:]
    else:
        arguments.file = None
        arguments.overrides = words
