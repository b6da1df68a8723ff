"""Every verb gives the same result as a command and as a function, and a new one takes a folder and a line."""

import json
import re
import shlex
import shutil
import warnings
from pathlib import Path

import pytest

import creditlab
from creditlab.report.policy import OLD_OUTCOMES
from creditlab.verbs import VERBS
from helpers import LOANS, Folder, for_task, loans
from recipes import awkward_tables, write_recipe

QUICK = {"folds": 3, "executor": "serial", "search.trials": 1, "tracking.models": "best"}
QUICK_KEYS = " ".join(f"{key}={value}" for key, value in QUICK.items())
DATA_KEYS = " ".join(LOANS)


def monitor_and_raise():
    creditlab.monitor("loans", "drifted.csv", output="page.html").raise_if_failed()


# The command, the same call in Python, and the exit status.
CASES = [
    ("example book", lambda: creditlab.example("book"), 0),
    ("vintages recipe.yaml -o page.html", lambda: creditlab.vintages("recipe.yaml", "page.html"), 0),
    ("sample recipe.yaml -o sample.csv", lambda: creditlab.sample("recipe.yaml", "sample.csv"), 0),
    (f"check {DATA_KEYS}", lambda: creditlab.check("loans.csv", "default"), 0),
    (
        f"run {DATA_KEYS} model=tree {QUICK_KEYS}",
        lambda: creditlab.run("loans.csv", "default", model="tree", settings=QUICK),
        0,
    ),
    ("compare loans --by ks -o table.csv", lambda: creditlab.compare("loans", by="ks", output="table.csv"), 0),
    ("clean loans --yes", lambda: creditlab.clean("loans", yes=True), 0),
    ("bins loans -o bins.yaml", lambda: creditlab.bins("loans", "bins.yaml"), 0),
    (
        "cutoff loans new.csv --approve 0.7 --propose-grades scale.csv",
        lambda: creditlab.cutoff("loans", "new.csv", approve=0.7, propose_grades="scale.csv"),
        0,
    ),
    ("promote loans --approve 0.6", lambda: creditlab.promote("loans", approve=0.6), 0),
    ("promote loans --model baseline", lambda: creditlab.promote("loans", model="baseline"), 3),
    ("recalibrate loans new.csv", lambda: creditlab.recalibrate("loans", "new.csv"), 0),
    ("rollback loans --reason why", lambda: creditlab.rollback("loans", reason="why"), 0),
    (
        "predict loans drifted.csv --reasons 2 -o out.csv",
        lambda: creditlab.predict("loans", "drifted.csv", reasons=2, output="out.csv"),
        0,
    ),
    (
        "expected-loss new.csv --pd lives --lgd 0.5 --exposure income --age 3 --term 20 --rate 5% --stage 2 -o out.csv",
        lambda: creditlab.expected_loss(
            "new.csv", pd="lives", lgd=0.5, exposure="income", age=3, term=20, rate=0.05, stage=2, output="out.csv"
        ),
        0,
    ),
    ("export loans -o model.sql", lambda: creditlab.export_model("loans", "model.sql"), 0),
    ("monitor loans drifted.csv -o page.html", monitor_and_raise, 3),
    ("document loans -o page.html", lambda: creditlab.document("loans", "page.html"), 0),
    ("diff loans 1 champion new.csv", lambda: creditlab.diff("loans", 1, "champion", "new.csv"), 0),
    (
        "validate new.csv --outcome default --score debt --safe low -o page.html",
        lambda: creditlab.validate("new.csv", outcome="default", score="debt", safe="low", output="page.html"),
        0,
    ),
    ("sign-off loans --reason why", lambda: creditlab.sign_off("loans", reason="why"), 0),
    ("history loans", lambda: creditlab.history("loans"), 0),
]


@pytest.fixture(scope="module")
def original(new_folder):
    """A store whose champion is a recalibrated scorecard, with a challenger."""
    folder = new_folder()
    loans(seed=1).to_csv(folder.path / "new.csv", index=False)
    loans(seed=2).assign(home="boat").to_csv(folder.path / "drifted.csv", index=False)
    write_recipe(folder.path, awkward_tables(60))
    for model in ("baseline", "scorecard"):
        folder.run(f"model={model}", *QUICK_KEYS.split())
    folder.call("promote", "loans")
    folder.call("recalibrate", "loans", "--rate", "0.4")
    folder.call("recalibrate", "loans", "--rate", "0.35", "--propose")
    lives, keys = for_task("survival")
    lives.to_csv(folder.path / "lives.csv", index=False)
    folder.run("data.path=lives.csv", "model=hazard", *keys, *QUICK_KEYS.split())
    folder.call("promote", "lives")
    return folder


@pytest.fixture
def twins(original, tmp_path):
    return [original.copy_to(tmp_path / name) for name in ("command", "function")]


def comparable(printed):
    """Without what must differ between two calls: new run ids, times, and how each caller writes an option."""
    text = json.dumps({key: printed[key] for key in ("result", "answer", "warnings", "next")}, indent=1)
    text = re.sub(r"\b[0-9a-f]{32}\b|(?<=_seconds\": )[\d.e-]+", "X", text)
    return re.sub(r"--(force|reason|strict|verify-url)\b", lambda flag: f"`{flag[1].replace('-', '_')}`", text)


def written(folder, original):
    """The files that a verb added beside the store. Pages and workbooks hold the time, so only their names count."""
    before = {path.name for path in original.path.iterdir()}
    added = [path for path in folder.path.iterdir() if path.is_file() and path.name not in before]
    return {path.name: path.suffix in (".html", ".xlsx") or path.read_bytes() for path in added}


def test_every_verb_that_ends_has_a_case():
    assert {command.split()[0] for command, _, _ in CASES} == {verb.name for verb in VERBS if verb.ends}


@pytest.mark.parametrize(
    ("command", "call", "status"), CASES, ids=[f"{case[0].split()[0]} {case[2]}" for case in CASES]
)
def test_the_command_and_the_function_give_one_result(original, twins, command, call, status):
    by_command, by_function = twins
    printed = by_command.json(*shlex.split(command), status=status)
    with by_function.inside(), warnings.catch_warnings(action="ignore"):
        if status:
            with pytest.raises(creditlab.Refused) as refusal:
                call()
        result = refusal.value.result if status else call()
    assert (printed["verb"], printed["status"], bool(printed["error"])) == (command.split()[0], status, bool(status))
    assert printed["result"]
    assert 1 <= len(printed["answer"]) + len(printed["next"]) <= 8
    with by_function.inside():
        assert comparable(printed) == comparable(result.as_json())
    assert written(by_command, original) == written(by_function, original)


def test_a_promotion_after_a_recalibration_warns_in_python_too(twins):
    with twins[0].inside():
        assert OLD_OUTCOMES in repr(creditlab.promote("loans", approve=0.6))


@pytest.mark.parametrize(
    ("command", "call", "flag"),
    [
        ("promote loans --force", lambda: creditlab.promote("loans", force=True), "reason"),
        ("promote loans --approve 80", lambda: creditlab.promote("loans", approve=80), "approve"),
        ("recalibrate loans", lambda: creditlab.recalibrate("loans"), "rate"),
        ("compare loans --by test_ks", lambda: creditlab.compare("loans", by="test_ks"), "by"),
        ("export loans -o m.pmml --table t", lambda: creditlab.export_model("loans", "m.pmml", table="t"), "table"),
    ],
)
def test_an_error_names_an_option_as_its_caller_writes_it(original, command, call, flag):
    assert f"--{flag}" in original.call(*command.split(), status=2).err
    with original.inside(), pytest.raises(creditlab.UserError, match=f"`{flag}`") as mistake:
        call()
    assert "--" not in str(mistake.value)


def test_a_new_verb_takes_one_folder_and_one_line(tmp_path):
    package = shutil.copytree(Path(creditlab.__file__).parent, tmp_path / "src" / "creditlab")
    folder = Folder(tmp_path, {"PYTHONPATH": str(package.parent)})
    table = package / "verbs" / "__init__.py"
    table.write_text(
        table.read_text().replace("VERBS = [", 'VERBS = [\n    Verb("double", REVIEW, "double a number"),')
    )
    folder.write(
        "src/creditlab/verbs/double/flags.py", "def add_flags(parser):\n    parser.add_argument('number', type=int)\n"
    )
    folder.write(
        "src/creditlab/verbs/double/function.py",
        """
from dataclasses import dataclass
from ...display.blocks import Answer
from ...display.result import Result

@dataclass(repr=False)
class Doubled(Result):
    FIELDS = ("value",)
    value: int

    def blocks(self):
        yield Answer("Twice", str(self.value))

def double(number):
    return Doubled(2 * number)
""",
    )
    assert folder.process("double", "21").out == "Twice  42\n"
    assert folder.process("double", "21", "--json").result == {"value": 42}
    assert "double a number" in folder.process("--help").out
    assert "subparsers=(double " in folder.process("--completion", "bash").out
