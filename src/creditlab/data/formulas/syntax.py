"""Parsing a formula's text with sqlglot."""

import re
from collections.abc import Collection

import sqlglot
from sqlglot import exp
from sqlglot.tokens import Token, TokenType

from ...errors import listing

MAX_CHARACTERS = 10_000
MAX_DEPTH = 80
_KEYWORDS = {"and", "or", "not", "in", "between", "is", "null", "true", "false", "case", "when", "then", "else", "end"}
_OWN = "creditlab_"  # keeps sqlglot from giving a function the meaning that it has in some engine


class FormulaError(Exception):
    """A formula cannot be used. The message has the cause and the fix, and the caller adds which formula it is."""


def parse(text: str, functions: Collection[str]) -> exp.Expr:
    """Parse one expression. A call of one of `functions` becomes an `exp.Anonymous`, and any other is refused."""
    if len(text) > MAX_CHARACTERS:
        raise FormulaError(f"It has over {MAX_CHARACTERS:,} characters, which is the limit. Shorten it.")
    too_deep = FormulaError(f"It nests more than {MAX_DEPTH} operations, which is the limit. Simplify it.")
    try:
        tokens = sqlglot.tokenize(text)
        for token, following in zip(tokens, [*tokens[1:], None], strict=False):
            _mark_name(token, following, functions)
        [node] = sqlglot.Dialect().parser().parse_into(exp.Condition, tokens, text)
    except RecursionError:
        raise too_deep from None
    except (sqlglot.errors.SqlglotError, ValueError):
        node = None
    if node is None:
        raise FormulaError(
            "It is not one complete expression. Check its brackets and commas, and put text in 'single quotes' and a "
            'name with spaces in "double quotes".'
        )
    if max(part.depth for part in node.walk()) > MAX_DEPTH:
        raise too_deep
    return node


def as_name(column: str) -> str:
    """Write a column's name for a formula, in quotes if it needs them."""
    is_plain = re.fullmatch(r"[^\W\d]\w*", column) and column.lower() not in _KEYWORDS
    return column if is_plain else exp.to_identifier(column, quoted=True).sql()


def function_name(call: exp.Anonymous) -> str:
    return call.name.removeprefix(_OWN)


def _mark_name(token: Token, following: Token | None, functions: Collection[str]) -> None:
    """Mark a word as a function or a column. Columns such as `limit` and `default` then need no quotes."""
    if token.comments:
        raise FormulaError("It has a comment, which starts with -- or /*. Remove it, or write a - (-b).")
    word = token.text.lower()
    is_quoted = token.token_type in (TokenType.STRING, TokenType.IDENTIFIER)
    if is_quoted or word in _KEYWORDS or not re.fullmatch(r"[^\W\d]\w*", word):
        return
    if following is None or following.token_type != TokenType.L_PAREN:
        token.token_type = TokenType.IDENTIFIER
    elif word in functions:
        token.token_type, token.text = TokenType.VAR, _OWN + word
    else:
        raise FormulaError(f"There is no function '{token.text}' here. Choose from: {listing(sorted(functions))}.")
