"""The failures that get a message instead of a traceback."""

from collections.abc import Iterable
from difflib import get_close_matches
from typing import Any


class CreditlabError(Exception):
    """Work could not be done, for a reason that the message gives in full."""

    exit_status = 1


class UserError(CreditlabError):
    """A mistake in the command, the configuration or the data."""

    exit_status = 2


class Refused(CreditlabError):
    """A gate, a limit or a proof failed. `result` is the verb's result, where it has one."""

    exit_status = 3

    def __init__(self, message: str, result: Any = None) -> None:
        super().__init__(message)
        self.result = result


class SearchFailed(CreditlabError):
    """A search gave no model."""


class TrialFailed(Exception):
    """One candidate cannot be fitted. The search records the cause and goes on."""


class Notice(UserWarning):
    """Something was done that the user did not ask for, and must know. The command prints it to standard error."""


def cause_of(error: Exception) -> str:
    """Return an error's message, with its type unless the error is one of ours."""
    return str(error) if isinstance(error, TrialFailed | CreditlabError) else f"{type(error).__name__}: {error}"


def listing(values: Iterable[object], most: int = 30) -> str:
    """Join the first `most` values with commas, and count the rest."""
    names = [str(value) for value in values]
    shown = ", ".join(names[:most])
    return f"{shown} and {len(names) - most} more" if len(names) > most else shown


def unknown(what: str, given: object, valid: Iterable[object]) -> UserError:
    """Return the error for a name that is not one of `valid`, with the nearest one as a suggestion."""
    names = {str(value).casefold(): str(value) for value in valid}
    near = get_close_matches(str(given).casefold(), names, n=1)
    hint = f" Did you mean '{names[near[0]]}'?" if near else ""
    return UserError(f"Unknown {what} '{given}'.{hint} Choose from: {listing(names.values(), 50)}.")


def require_choice(what: str, given: object, valid: Iterable[object]) -> None:
    """Raise a `UserError` unless `given` is one of `valid`."""
    choices = list(valid)
    if given not in choices:
        raise unknown(what, given, choices)
