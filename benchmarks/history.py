"""What four summaries of the customers' earlier loans add on the Zindi files, through a recipe and `model=all`."""

import json
import os
from pathlib import Path

from .common import CREDITLAB, empty_folder, process, show

ZINDI_RECIPE = """
table: {folder}/zindi_loans.csv
id: systemloanid
as_of: creationdate
history:
  - table: {folder}/zindi_previous_loans.csv
    key: customerid
    known_at: closeddate
    features:
      earlier_loans: count(*)
      mean_days_late: avg(days_between(firstduedate, firstrepaiddate))
      most_days_late: max(days_between(firstduedate, firstrepaiddate))
      last_days_late: last(days_between(firstduedate, firstrepaiddate))
"""
_SEARCH = ("run", "model=all", "data=file", "data.target=good_bad_flag", "data.drop=good_bad_flag2")


def main() -> None:
    folder = Path(os.environ["CREDITLAB_DATA"]).resolve() / "as_published"
    loans = f"data.path={folder / 'zindi_loans.csv'}"
    searches = {
        "the loans alone, random folds": [loans],
        "the recipe, random folds": ["data.path=sample.csv", "data.time=null"],
        "the loans alone, in time order": [loans, "data.time=creationdate"],
        "the recipe, in time order": ["data.path=sample.csv"],
    }
    for name, keys in searches.items():
        with empty_folder():
            Path("recipe.yaml").write_text(ZINDI_RECIPE.format(folder=folder))
            process(*CREDITLAB, "sample", "recipe.yaml", "-o", "sample.csv")
            output = process(*CREDITLAB, *_SEARCH, *keys, "--json").output
        answer = json.JSONDecoder().raw_decode(output[output.index("{") :])[0]["answer"]
        show([{"search": name, "best model": answer[0]["text"]}])
