"""The failures that get a message instead of a traceback."""

from collections.abc import Iterable
from difflib import get_close_matches


class CreditlabError(Exception):
    """Work could not be done, for a reason that the message gives in full."""

    exit_status = 1


class UserError(CreditlabError):
    """A mistake in the command, the configuration or the data."""

    exit_status = 2


class Refused(CreditlabError):
    """A promotion gate or a monitoring limit failed."""

    exit_status = 3


class SearchFailed(CreditlabError):
    """A search gave no model."""


class TrialFailed(Exception):
    """One candidate cannot be fitted. The search records the cause and goes on."""


def cause_of(error: Exception) -> str:
    """Our own failures explain themselves; a library's need their type."""
    return str(error) if isinstance(error, TrialFailed | CreditlabError) else f"{type(error).__name__}: {error}"


def listing(values: Iterable[object], most: int = 30) -> str:
    names = [str(value) for value in values]
    shown = ", ".join(names[:most])
    return f"{shown} and {len(names) - most} more" if len(names) > most else shown


def unknown(what: str, given: object, valid: Iterable[object]) -> UserError:
    """The error for a name that is not one of `valid`, with the nearest one as a suggestion."""
    names = {str(value).casefold(): str(value) for value in valid}
    near = get_close_matches(str(given).casefold(), names, n=1)
    hint = f" Did you mean '{names[near[0]]}'?" if near else ""
    return UserError(f"Unknown {what} '{given}'.{hint} Choose from: {listing(names.values(), 50)}.")


def require_choice(what: str, given: object, valid: Iterable[object]) -> None:
    choices = list(valid)
    if given not in choices:
        raise unknown(what, given, choices)
