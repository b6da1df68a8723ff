"""`pyproject.toml` declares every package that the source imports."""

import ast
import re
import sys
import tomllib
from importlib.metadata import packages_distributions

from creditlab.models.catalogue import FAMILIES
from helpers import ROOT


def normalised(requirement):
    return re.match(r"[\w.-]+", requirement)[0].lower().replace("_", "-")


def declared():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    extras = [requirement for group in project["optional-dependencies"].values() for requirement in group]
    return {normalised(requirement) for requirement in [*project["dependencies"], *extras]}


def imported(source):
    """The outside packages that this code imports, also within functions."""
    modules = []
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            modules += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and node.level == 0:
            modules.append(node.module)
    return {module.partition(".")[0] for module in modules} - sys.stdlib_module_names - {"creditlab"}


def undeclared(packages):
    providers = packages_distributions()
    ours = declared()
    # An extra may not be installed; its package is then taken to have its distribution's name.
    return {package for package in packages if ours.isdisjoint(map(normalised, providers.get(package, [package])))}


def test_every_import_is_declared():
    packages = set().union(*(imported(file.read_text("utf-8")) for file in (ROOT / "src").rglob("*.py")))
    assert {"numpy", "sklearn", "omegaconf"} <= packages
    assert undeclared(packages) == set()


def test_a_package_that_only_a_dependency_brings_is_noticed():
    assert undeclared(imported("import yaml\ndef page():\n    from markupsafe import escape")) == {"markupsafe"}


def test_every_familys_libraries_are_declared():
    assert {normalised(name) for entry in FAMILIES.values() for name in entry.libraries} <= declared()
