"""Validating the values of configuration keys."""

from ..errors import UserError

AUTO = "auto"


def invalid(key: str, value: object, needed: str) -> UserError:
    """Return the error for a key whose value is not what `needed` describes."""
    return UserError(f"{key}={value} is not valid: it must be {needed}.")


def require(holds: bool, key: str, value: object, needed: str) -> None:
    if not holds:
        raise invalid(key, value, needed)


def require_count(key: str, value: object, least: int) -> None:
    require(type(value) is int and value >= least, key, value, f"a whole number of at least {least}")


def require_share(key: str, value: float) -> None:
    require(0 < value < 1, key, value, "between 0 and 1")


def require_switch(key: str, value: object) -> None:
    require(value == AUTO or isinstance(value, bool), key, value, "auto, true or false")
