"""What a column's name says about its contents."""

import re
import unicodedata


def name_words(text: str) -> list[str]:
    """Split a name into words, in lower case and without accents or digits."""
    plain = "".join(letter for letter in unicodedata.normalize("NFKD", text) if not unicodedata.combining(letter))
    return re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})", " ", plain).casefold())
