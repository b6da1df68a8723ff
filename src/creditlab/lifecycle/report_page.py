"""Reading from the store what the report shows."""

from ..report.comparison_page import comparison_page
from ..tracking.store import Store
from ..tracking.stored_search import StoredSearch
from ..validation.comparison import Comparison


def report_page(store: Store, comparison: Comparison) -> str:
    return comparison_page(comparison, lambda run, file: StoredSearch(store, run).read(file))
