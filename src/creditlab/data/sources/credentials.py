"""Hiding the credentials in addresses, wherever in a text those stand."""

import re
from typing import Any
from urllib.parse import unquote, unquote_plus

MASK = "***"

# Drivers invent their own keys, so a key counts by the words in it.
_KEY = r"""(?=[\w.-]*?(?:passw|pwd|passphrase|passcode|secret|token|credential|signature|authorization|bearer|jwt|cookie
    |header|(?:key|pass|pw|auth|sig|sas)(?![a-z])))[\w.-]++"""
_NOT_CLOSING = r"""(?!['"](?:[\s,)\]}]|$))"""
_WORD = rf"(?:{_NOT_CLOSING}[^&\s])"
# A value may hold spaces, but only where the address visibly goes on or ends after them.
_VALUE = rf"""\*\*\*(?!{_WORD}) | {_WORD}++ (?: (?:\ ++(?:(?![=:]){_WORD})++)++ (?=[&'"]|\Z) )?"""
_QUOTED = r"""(?: \{(?:[^}\n]|\}\})*+\} | "(?:[^"\n]|"")*+" | '(?:[^'\\\n]|\\.|'')*+' ) (?=[;&\s'"]|$)"""

# Each has two groups: what stays, and the secret that follows it.
_SECRETS = [
    re.compile(pattern, re.VERBOSE | re.IGNORECASE)
    for pattern in (
        # After a user's name. A password may hold spaces up to the next address or key, unless it begins like a port.
        r"""(://[^/:\s\[]*:) ( (?!\d+\b) (?: (?!://|\s'?[\w.]+=) . )* | \S* ) (?=@)""",
        # In place of a user's name.
        r"(https?://) ([^/:@\s?]+) (?=@)",
        # In an address's query.
        rf"([?&] {_KEY} =) ({_QUOTED} | {_VALUE})",
        # In an ODBC or libpq string. Other keys than a password's need their context, since SQL may have them too.
        rf"""( (?: ;\ ? | odbc_connect= ) {_KEY} = | (?:password|passwd|pwd)= )
        ( (?!\*\*\*(?![^;&\s'"])) (?: {_QUOTED} | [^;\n]+(?=;) | {_VALUE} ) )""",
        # In such a string that is percent-encoded.
        rf"""( (?: (?: %3B(?:\+|%20)? | odbc_connect= ) {_KEY} | password | pwd ) %3D )
        ( %7B(?:%7D%7D|(?!%7D)\S)*+%7D | (?:(?!%3B){_WORD})+ )""",
    )
]


def redact(text: str, address: str = "") -> str:
    """Return `text` with the credentials of any address in it hidden.

    Those of `address` are also hidden where they stand alone, as in a driver's error.
    """
    for secret in sorted(_secrets_of(address), key=len, reverse=True):
        text = text.replace(secret, MASK)
    for pattern in _SECRETS:
        text = pattern.sub(rf"\1{MASK}", text)
    return text


def _secrets_of(address: str) -> set[str]:
    written = [match[2] for pattern in _SECRETS for match in pattern.finditer(address)]
    return {form.strip("{}") for one in written for form in (one, unquote(one), unquote_plus(one))} - {""}


def redact_within(plain: Any) -> Any:
    """Apply `redact` to each text in nested lists and mappings."""
    if isinstance(plain, dict):
        return {key: redact_within(value) for key, value in plain.items()}
    if isinstance(plain, list):
        return [redact_within(value) for value in plain]
    return redact(plain) if isinstance(plain, str) else plain
