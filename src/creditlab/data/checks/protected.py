"""The check for features that look like protected attributes."""

import re
from collections.abc import Iterator

from ...scoring.columns import Column
from ..dataset import Dataset
from .finding import WARNING, Finding

_WORDS = {
    "sex": "sex|gender|male|female|sexo|sexe|geschlecht|性别",
    "age": "age|birth|birthdate|birthday|dob|edad|idade|年龄",
    "race": "race|ethnic|ethnicity|black|white|asian|hispan|hispanic|latino|raza|民族",
    "marital status": "marital|married|marriage|divorced|widowed|familienstand|婚姻状况",
    "nationality": "nationality|citizen|citizenship|foreign|foreigner|immigrant|nacionalidad|国籍",
    "religion": "religion|religious|faith|宗教",
}
_CATEGORIES = {"sex": ({"male", "female"}, {"m", "f"}, {"man", "woman"}), "marital status": ({"married", "single"},)}
# With one of these words, "age" is not a person's age.
_THINGS = {
    "account",
    "acct",
    "car",
    "vehicle",
    "veh",
    "house",
    "property",
    "building",
    "loan",
    "credit",
    "oldest",
    "file",
}


def protected_attribute(dataset: Dataset) -> Iterator[Finding]:
    """Find features whose name or categories suggest a protected attribute, such as sex or age."""
    for column in dataset.train.columns:
        if attribute := _by_name(column.name) or _by_categories(column):
            message = (
                f"'{column.name}' looks like a protected attribute ({attribute}), but is used as a feature. "
                "Add it to data.protected to leave it out of the models and compare its groups."
            )
            yield Finding(WARNING, column.name, message)


def _words(text: str) -> set[str]:
    return set(re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).casefold()))


def _by_name(name: str) -> str | None:
    words = _words(name)
    if words & {"list", "collar", "transaction", "transactions"}:
        return None  # a black list, a white collar, a foreign transaction
    found = (attribute for attribute, known in _WORDS.items() if words & set(known.split("|")))
    return next((attribute for attribute in found if attribute != "age" or not words & _THINGS), None)


def _by_categories(column: Column) -> str | None:
    categories = {level.casefold() for level in column.levels}
    for attribute, pairs in _CATEGORIES.items():
        # Grades from A to M hold F and M too.
        if len(categories) <= 6 and any(pair <= categories for pair in pairs):
            return attribute
    return None
