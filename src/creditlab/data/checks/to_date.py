"""Recognising features that hold what has been paid on the loan itself, or what is still owed on it."""

import re

import numpy as np
import pandas as pd
from scipy.special import bdtr

from ...scoring.columns import raw_names
from ..dataset import Dataset
from ..profile import rank_correlations, thin
from ..schema.column_names import name_words

_SERVICING_FIELD = re.compile(r"(?i)out[\W_]?prncp|total[\W_]?(rec[\W_](prncp|int|late)|pymnt)")
# The other patterns match a name's words, joined by spaces.
_PAID = (
    r"\b(?:(?:re|pre)?paid|collected|(?:re)?payments? (?:made|received|to date)"
    r"|(?:principal|interest|fees?) received)\b"
)
_OWED = r"\b(?:balance|bal|outstanding|remaining|unpaid|upb|owed)\b"
_PRINCIPAL_OWED = re.compile(rf"{_OWED}.*\bprincipal\b|\bprincipal\b.*{_OWED}")
# A name with any further word, such as `loans_repaid`, may be about something else.
_PLAIN_WORD = re.compile(
    r"(?:re|pre)?paid|collected|(?:re)?payments?|made|received|total|tot|sum|cum|cumulative|amount|amt|amnt|num|number"
    r"|of|and|to|date|so|far|ytd|principal|interest|int|late|fees?|penalty|penalties|insta(?:l|ll)ments|loan|inv"
    r"|balance|bal|outstanding|remaining|unpaid|current"
)
_KNOWN_AT_THE_DECISION = re.compile(
    r"\b(?:prev|previous|prior|past|last|earlier|hist|history|historical|before|other|existing|bureau|cb|external"
    r"|application|orig|original|origination|initial|opening|starting|requested|transfer|down|deposit|upfront|price"
    r"|rent|tax|taxes|salary|wages?|income|savings|checking|bank|card|revol|revolving|mortgage|term|months)\b"
)
_LOAN_AMOUNT = re.compile(
    r"(?:(?:loan|credit|orig|original|funded|financed|disbursed|approved) ?)*(?:amount|amt|amnt|principal)"
    r"(?: (?:credit|financed|disbursed))?|orig(?:inal)? (?:loan )?(?:balance|upb)|loan"
)
_FOLLOWS = 0.7  # a rank correlation with the amount lent
_MOST_RATIOS = 3
_CUTS = (0.02, 0.1, 0.25, 0.5, 0.75, 0.9, 0.98)
_CHANCE = 0.01  # for each feature; its name is evidence already


def is_to_date(dataset: Dataset, j: int) -> bool:
    """Return whether feature `j` is a payment or a balance of the loan itself.

    A plain name such as `paid_total` decides. One such as `balance`, which may be a bank account's, needs values that
    follow the amount lent and stay under it.
    """
    column = dataset.train.columns[j]
    return any(_names_to_date(dataset, j, name) for name in {column.name, *raw_names([column])})


def _names_to_date(dataset: Dataset, j: int, name: str) -> bool:
    words = name_words(name)
    phrase = " ".join(words)
    if _KNOWN_AT_THE_DECISION.search(phrase):
        return False
    if _SERVICING_FIELD.search(name):
        return True
    if not re.search(f"{_PAID}|{_OWED}", phrase):
        return False
    if all(map(_PLAIN_WORD.fullmatch, words)) and (re.search(_PAID, phrase) or _PRINCIPAL_OWED.search(phrase)):
        return True
    return not dataset.train.columns[j].nominal and _is_part_of_the_loan(dataset, j)


def _is_part_of_the_loan(dataset: Dataset, j: int) -> bool:
    coded = dataset.train.coded[thin(len(dataset.train.y))]
    for k, column in enumerate(dataset.train.columns):
        is_lent = column.name == dataset.table.data.exposure or _LOAN_AMOUNT.fullmatch(
            " ".join(name_words(column.name))
        )
        if k == j or column.nominal or not is_lent:
            continue
        pair = coded[:, [j, k]]
        pair = pair[(pair > 0).all(axis=1)]  # a closed loan's balance is 0, whatever was lent
        if len(pair) and (pair[:, 0] <= 1.05 * pair[:, 1]).mean() >= 0.95 and rank_correlations(pair)[0, 1] >= _FOLLOWS:
            return True
    return False


def carries_signal(dataset: Dataset, j: int) -> bool:
    """Return whether feature `j`, or its ratio to a related amount, is significantly related to the outcome.

    The loan's size hides missed payments in a total, and the ratio to the instalment shows them. The tests count rows
    on each side of a few cuts, so they hold for a rare outcome and for a fee that few loans have.
    """
    train = dataset.train
    rows = thin(len(train.y))
    coded, values = train.coded[rows], train.coded[rows, j]
    if train.columns[j].nominal:
        regions = [values == code for code in pd.Series(values).value_counts().index[: len(_CUTS)]]
    else:
        amounts = [
            k for k, one in enumerate(train.columns) if k != j and not one.nominal and (coded[:, k] > 0).mean() > 0.8
        ]
        r = rank_correlations(coded[thin(len(coded), 5_000)][:, [j, *amounts]])[0, 1:]
        related = [coded[:, amounts[k]] for k in np.argsort(-r)[:_MOST_RATIOS] if r[k] >= 0.4]
        ratios = [values / np.where(amount > 0, amount, np.nan) for amount in related]
        regions = [region for one in (values, *ratios) for region in _above_cuts(one)]
    outcomes = dataset.task.amounts(train.y[rows])
    if not dataset.task.labels:
        outcomes = outcomes > outcomes.mean(axis=0)
    chances = [_chance(region, outcome) for region in [*regions, np.isnan(values)] for outcome in outcomes.T]
    return min(chances) * len(chances) < _CHANCE


def _above_cuts(values: np.ndarray) -> list[np.ndarray]:
    known = values[~np.isnan(values)]
    return [values > cut for cut in np.unique(np.quantile(known, _CUTS, method="lower"))] if len(known) else []


def _chance(region: np.ndarray, outcome: np.ndarray) -> float:
    """Return the two-sided binomial chance of so many outcomes on the smaller side of a region's border."""
    side = region if region.mean() <= 0.5 else ~region
    size, hits, rate = int(side.sum()), int(outcome[side].sum()), outcome.mean()
    return float(2 * min(bdtr(hits, size, rate), bdtr(size - hits, size, 1 - rate)))
