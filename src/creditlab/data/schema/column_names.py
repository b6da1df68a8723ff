"""What a column's name says about its contents."""

import re
import unicodedata

_AMOUNTS = {
    *("amount", "amt", "amnt", "total", "balance", "bal", "principal", "income", "salary", "price", "limit"),
    *("paid", "payment", "pymnt", "installment", "instalment", "fee", "fees", "pct", "percent", "percentage"),
}
_SORTS = {"type", "kind", "code", "cd", "method", "mode", "form", "source", "frequency"}  # as in source_of_income
_PERSON = r"(?:customer|cust|cliente?|kunden?|borrower|member|applicant|person|debtor|obligor|counterparty|user)"
_HOLDER = rf"(?:{_PERSON}|loan|account|acct|contract|contrato|facility|agreement)"
# Both are searched for in a name without its spaces and punctuation.
_CUSTOMER_ID = re.compile(rf"{_HOLDER}(?:id|identifier|key|uuid|guid|hash)$|^id(?:de|del|do)?{_HOLDER}$|^id$")
_CUSTOMER_NUMBER = re.compile(
    rf"{_HOLDER}(?:seq|sequence)?(?:no|nr|nbr|num|number|nummer|ref|reference)$|^{_PERSON}(?:code)?$|^(?:ssn|cpf)$"
)


def name_words(text: str) -> list[str]:
    """Split a name into words, in lower case and without accents or digits."""
    plain = "".join(letter for letter in unicodedata.normalize("NFKD", text) if not unicodedata.combining(letter))
    return re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})", " ", plain).casefold())


def names_an_amount(name: str) -> bool:
    """Return whether a name ends like that of a sum of money or a percentage, as `loan_amt` and `mi_pct` do."""
    words = name_words(name)
    return bool(words) and words[-1] in _AMOUNTS and _SORTS.isdisjoint(words)


def names_a_customer(name: str, *, may_be_a_count: bool = False) -> bool:
    """Return whether a name is that of a customer's or a loan's identifier, as `loan_id` and `CustomerNo` are.

    With `may_be_a_count` the name must be unmistakable, because `loan_no` can also count a customer's loans.
    """
    squeezed = re.sub(r"[\W_]", "", name.casefold())
    return bool(_CUSTOMER_ID.search(squeezed) or (not may_be_a_count and _CUSTOMER_NUMBER.search(squeezed)))
