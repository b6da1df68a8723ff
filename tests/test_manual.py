"""The manual names everything that a user can type, its links lead somewhere, and its examples run."""

import argparse
import inspect
import json
import pkgutil
import re
import shlex
from importlib import import_module

import pytest

import creditlab
from creditlab import errors, estimators
from creditlab.cli.arguments import make_parser, parse
from creditlab.config import Config, Limits
from creditlab.data.checks import CHECKS
from creditlab.display.result import Result
from creditlab.tracking.runs.settings import flat_settings
from creditlab.validation.gates import GateCode
from creditlab.validation.monitoring.results import CheckCode
from creditlab.verbs import FUNCTIONS, VERBS
from helpers import ROOT
from transcripts import WALKS, is_true, reader, renewed, run_page

GUIDES = sorted((ROOT / "docs").glob("*.md"))
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", ROOT / "CONTRIBUTING.md", *GUIDES]
FLAG = re.compile(r"`(--?[a-z][\w-]*)")
FENCED = re.compile(r"^```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def page(name):
    return (ROOT / "docs" / f"{name}.md").read_text("utf-8")


def is_named(name, text):
    """Return whether the whole name is in code type: alone, or as in `folds=5` or `model.params.NAME`."""
    return re.search(rf"`{re.escape(name)}[`=:.( ]", text) is not None


def verbs():
    return next(one for one in make_parser()._actions if isinstance(one, argparse._SubParsersAction)).choices


def section(verb):
    return page("commands").split(f"\n## {verb}\n")[1].partition("\n## ")[0]


def result_classes():
    """Yield each class of result, with the folder of `verbs` that defines it."""
    for found in pkgutil.walk_packages(creditlab.verbs.__path__, "creditlab.verbs."):
        for one in vars(import_module(found.name)).values():
            if inspect.isclass(one) and issubclass(one, Result) and one.__module__ == found.name:
                yield found.name.split(".")[2], one


def test_a_longer_key_does_not_stand_for_its_prefix():
    assert is_named("data.time", "`data.time=day`")
    assert not is_named("search.trial", "`search.trials` and `search.trial_timeout`")


@pytest.mark.parametrize(
    ("name", "terms"),
    [
        ("checks", CHECKS),
        ("promotion", list(GateCode)),
        ("monitoring", list(CheckCode)),
        ("configuration", flat_settings(Config())),
        ("promotion", [key for key in flat_settings(Limits()) if key.startswith("gates.")]),
        ("monitoring", [key for key in flat_settings(Limits()) if not key.startswith("gates.")]),
    ],
)
def test_every_code_and_key_is_on_its_page(name, terms):
    assert terms
    assert [term for term in terms if not is_named(term, page(name))] == []


def test_every_public_name_is_on_the_python_page():
    names = [*creditlab.__all__, *estimators.__all__]
    assert [name for name in names if not re.search(rf"[`.]{name}[`(]", page("python"))] == []


@pytest.mark.parametrize("verb", verbs())
def test_each_verbs_section_has_its_flags_and_no_others(verb):
    flags = {flag for action in verbs()[verb]._actions for flag in action.option_strings}
    shared = page("commands").partition("## What all verbs share")[2].partition("\n### ")[0]
    own = flags - set(FLAG.findall(shared))
    assert set(FLAG.findall(section(verb))) == own


def test_every_result_field_is_under_its_verb():
    verb_of = {"repeat": "run", "load": "bins"} | {verb.folder: verb.name for verb in VERBS}
    classes = list(result_classes())
    assert {"promote", "monitor", "repeat"} <= {folder for folder, _ in classes}
    missing = [
        f"{result.__name__}.{field}"
        for folder, result in classes
        for field in result.FIELDS
        if not is_named(field, section(verb_of.get(folder, folder)).lower().partition("result field")[2])
    ]
    assert missing == []


def test_the_keys_of_the_json_object_are_those_on_the_page(folder):
    documented = page("commands").partition("### JSON output")[2].partition("\n### ")[0]
    printed = json.loads(folder.call("history", "nothing", "--json", status=2).out)
    assert re.findall(r"^\| `(\w+)` \|", documented, re.MULTILINE) == list(printed)


@pytest.mark.parametrize("name", FUNCTIONS)
def test_each_functions_signature_is_on_the_python_page(name):
    signature = inspect.signature(getattr(creditlab, name))
    parameters = [one.replace(annotation=one.empty) for one in signature.parameters.values()]
    assert f"`{name}{inspect.Signature(parameters)}`".replace("'", '"') in page("python")


def test_every_exit_status_is_explained():
    failures = [errors.CreditlabError, *errors.CreditlabError.__subclasses__()]
    explained = set(map(int, re.findall(r"^\| (\d+) \|", page("commands"), re.MULTILINE)))
    assert {failure.exit_status for failure in failures} <= explained


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text("utf-8")
    assert [guide.name for guide in GUIDES if f"](docs/{guide.name})" not in readme] == []


def anchors(path):
    headings = re.findall(r"^#+ (.*)", FENCED.sub("", path.read_text("utf-8")), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_every_link_leads_to_a_file_and_a_heading():
    broken = []
    for source in PAGES:
        for file, anchor in re.findall(
            r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", FENCED.sub("", source.read_text("utf-8"))
        ):
            target = source.parent / file if file else source
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{source.name}: {file}#{anchor}")
    assert broken == []


def test_every_command_in_a_plain_block_parses():
    blocks = [text for source in PAGES for kind, text in FENCED.findall(source.read_text("utf-8")) if not kind]
    commands = re.findall(r"^creditlab (.*)", "".join(blocks).replace("\\\n", ""), re.MULTILINE)
    assert commands
    for command in commands:
        words = shlex.split(command.partition(" > ")[0], comments=True)
        assert parse(words).verb.name == words[0]


@pytest.mark.slow
def test_the_docs_own_classifier_and_study(folder):
    for block in page("configuration").split("```yaml\n# ")[1:]:
        folder.write(block.partition("\n")[0], block.partition("\n")[2].partition("```")[0])
    done = folder.call("run", "experiments=my_study", "folds=3", "search.trials=2", "executor=serial", "--json")
    assert {run.data.tags["creditlab.model"] for run in folder.runs("search")} == {"extra_trees", "logistic"}
    assert [search["label"] for search in done.result["searches"]] == ["logistic", "extra trees"]


@pytest.mark.slow
def test_the_tutorial_and_the_guides_that_follow_it_show_what_their_commands_print(tmp_path):
    folder = reader(tmp_path)
    ran = [one for name in WALKS["tutorial"] for one in run_page((ROOT / name).read_text("utf-8"), folder)]
    assert {"example", "sample", "bins", "promote", "export", "document", "monitor"} <= {
        one.command.split()[1] for one in ran
    }
    outdated = ["\n".join([f"$ {one.command}", *renewed(one)]) for one in ran if not is_true(one)]
    assert not outdated, "`make manual` updates the pages. These now print:\n\n" + "\n\n".join(outdated)
