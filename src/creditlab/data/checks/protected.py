"""The check for features that look like protected attributes."""

import re
from collections.abc import Iterator

from ...scoring.derived import DerivedColumn
from ..dataset import Dataset
from ..schema.column_names import name_words
from .finding import SEVERE, WARNING, Finding

_SEX, _RACE, _RELIGION, _ORIGIN = "sex", "race or ethnicity", "religion", "nationality or origin"
_AGE, _MARITAL = "age", "marital status"
_SOMETIMES_ALLOWED = (_AGE, _MARITAL)

_PLACE = r"(?:country|state|place|city|town|region|province|nation|pais|estado|cidade|ciudad|lugar|lieu|pays)"
_BIRTH = r"(?:birth|born|nascimento|nacimiento|naissance)"
# Each is searched for in a name's words, which are in lower case, without accents, and joined by spaces.
_NAMES = {
    _SEX: r"gender|geschlecht|性别|\b(?:sex|sexo|sexe|sesso|genero|male|female)\b",
    _RACE: (
        r"ethni[ceq]|民族|种族"
        r"|\b(?:race|racial|raza|raca|etnia|hispan|hispanic|latino|caucasian|caste|skin colou?r)\b"
    ),
    _RELIGION: r"religi|konfession|宗教|\b(?:muslim|jewish|christian|catholic|hindu)\b",
    _ORIGIN: (
        r"(?<!inter)na[ctz]ionali[td]|citizenship|staatsangeh|geburts(?:ort|land)|国籍|籍贯"
        r"|\b(?:foreigner|im?migra\w+|migrant|naturalidade|national origin|native country|country of origin)\b"
        rf"|\b{_PLACE} ?(?:of |de )?{_BIRTH}\b|\b{_BIRTH} ?(?:in )?(?:{_PLACE}|abroad)\b"
    ),
    _MARITAL: (
        r"marital|familienstand|婚姻|已婚"
        r"|\b(?:married|marriage|divorced|widowed|estado civil|(?:civil|family|personal) status)\b"
    ),
    _AGE: r"年龄|\b(?:age|birth|birthdate|birthday|dob|edad|idade|senior citizen)\b",
}
# These have other meanings too, as in a black list or a foreign currency, so they count only beside `_QUALIFIERS`.
_AMBIGUOUS_NAMES = {
    _SEX: {"man", "woman"},
    _RACE: {"black", "white", "asian", "minority", "indigenous"},
    _RELIGION: {"faith", "creed"},
    _ORIGIN: {"nat", "natl", "nation", "citizen", "foreign"},
}
_QUALIFIERS = re.compile(
    r"is|non|not|flag|flg|ind|indicator|dummy|code|cd|cat|group|status|type|pct|percent|share|us|uk|eu"
    r"|app|applicant|co|borrower|customer|cust|client|worker|national|born|resident"
)
_NOT_A_PERSONS_AGE = re.compile(r"\b(?:account|acct|car|vehicle|veh|house|property|building|loan|credit|oldest|file)\b")

_MOST_CATEGORIES = 20
# A feature has the attribute if its categories hold a word of each of the two patterns.
_CATEGORIES = {
    _SEX: ("male|man|masculino|hombre|homme|mannlich|男", "female|woman|feminino|femenino|mujer|femme|weiblich|女"),
    _RACE: ("white|black|branca|preta", "asian|hispanic|latino|caucasian|african|parda"),
    _RELIGION: ("christian|catholic|protestant", "muslim|islam|jewish|hindu|buddhist"),
    _MARITAL: ("married", "single|divorced|widowed"),
}
_BESIDE_M_AND_F = {"u", "x", "o", "n", "xna", "other", "unknown"}  # grades and payment frequencies have other letters


def protected_attribute(dataset: Dataset) -> Iterator[Finding]:
    """Find features whose name or categories suggest a protected attribute. Age and marital status are warnings."""
    fix = "Add it to data.drop."
    if dataset.task.is_pd:
        fix = "Add it to data.protected to leave it out of the models and compare its groups."
    for column in dataset.train.columns:
        if column.name == dataset.task.outcome.age:
            continue  # it is the loan's age, and not a person's
        if column.words_of:
            continue  # its number column is reported
        found = [*_by_name(column.name), *_by_categories(column.levels)]
        if isinstance(column, DerivedColumn) and not found:
            yield from _in_formula(column)
        elif found:
            attribute = min(found, key=_SOMETIMES_ALLOWED.__contains__)
            message = f"'{column.name}' looks like a protected attribute ({attribute}), but is used as a feature. {fix}"
            yield Finding(WARNING if attribute in _SOMETIMES_ALLOWED else SEVERE, column.name, message)


def is_never_allowed(name: str) -> bool:
    """Return whether a column's name suggests an attribute on which no lending decision may depend."""
    return any(attribute not in _SOMETIMES_ALLOWED for attribute in _by_name(name))


def _in_formula(column: DerivedColumn) -> Iterator[Finding]:
    """Find a formula that brings back a protected attribute, which may have been dropped as a feature."""
    found = [
        (attribute, source.name)
        for source in column.sources
        for attribute in (*_by_name(source.name), *_by_categories([*map(str, source.examples)]))
    ]
    if found:
        attribute, name = min(found, key=lambda one: one[0] in _SOMETIMES_ALLOWED)
        message = (
            f"'{column.name}' is derived from '{name}', which looks like a protected attribute ({attribute}). "
            "Remove it from the formula."
        )
        yield Finding(WARNING if attribute in _SOMETIMES_ALLOWED else SEVERE, column.name, message)


def _by_name(name: str) -> Iterator[str]:
    words = name_words(name)
    phrase = " ".join(words)
    for attribute, pattern in _NAMES.items():
        if re.search(pattern, phrase) and not (attribute == _AGE and _NOT_A_PERSONS_AGE.search(phrase)):
            yield attribute
    telling = {word for word in words if not _QUALIFIERS.fullmatch(word)}
    yield from (attribute for attribute, known in _AMBIGUOUS_NAMES.items() if telling and telling <= known)


def _by_categories(levels: list[str]) -> Iterator[str]:
    if len(levels) > _MOST_CATEGORIES:
        return
    if {level.casefold() for level in levels} - _BESIDE_M_AND_F == {"m", "f"}:
        yield _SEX
    words = {word for level in levels for word in name_words(level)}
    for attribute, patterns in _CATEGORIES.items():
        if all(words.intersection(pattern.split("|")) for pattern in patterns):
            yield attribute
