"""Every set of rows that an exported query is verified on, and what that leaves unverified."""

import pandas as pd

from ...export.model_export.description import Description
from ...export.model_export.local_engine import LocalEngine
from ...export.model_export.proof import Agreement, QueryVerifier
from ...export.model_export.proof_tables import ReadableTexts
from ...export.model_export.sql import Query
from ...export.model_export.synthetic_rows import synthetic_rows
from ...export.model_export.user_database import UserDatabase
from ...export.model_export.user_engine import TABLE_ROWS, UserEngine
from ...invocation import option
from ...scoring import StoredModel
from ..common.row_source import RowSource, bad_input_as_user_error


def verify_query(
    model: StoredModel,
    description: Description,
    query: Query,
    stored: tuple[str, pd.DataFrame],
    own_rows: RowSource | None,
    database: UserDatabase | None,
) -> tuple[list[Agreement], list[str]]:
    """Return the sets of rows on which the query equals the model, and notes. Raise `Refused` if it does not.

    `stored` holds the name of the rows that the search kept, and those rows.
    """
    engine = UserEngine(query, database) if database else LocalEngine(query)
    verifier = QueryVerifier(model, description, query, engine)
    texts = ReadableTexts(description.inputs)
    frames = [stored, ("the synthetic rows", synthetic_rows(model, description, exact=True))]
    proof = [verifier.prove(name, [(rows, model.inspect(rows))], texts) for name, rows in frames]
    notes = [
        f"The query stops on text such as '{text}', which {stored[0]} has in '{name}'. It was verified with a plain "
        "value or NULL in its place, so your table needs the same."
        for name, text in texts.unreadable.items()
    ]
    if own_rows:
        proof.append(verifier.prove(own_rows.name, own_rows.read(model)))
        notes += dict.fromkeys(own_rows.notes)  # the rows are read twice
    if not isinstance(engine, UserEngine):
        return proof, [*notes, *_local_notes(query)]
    table = f"the table {query.form.table}"
    if cause := engine.why_no_table():
        return proof, [*notes, f"The query was not run on {table} ({cause}), so its columns are not verified."]
    with verifier.refusing_errors(table):
        rows, outputs = engine.run_on_own_table([column.name for column in model.inputs])
    with bad_input_as_user_error():
        proof.append(verifier.check(f"part of {table}" if len(rows) == TABLE_ROWS else table, rows, outputs))
    return proof, notes


def _local_notes(query: Query) -> list[str]:
    dialect = query.form.dialect
    notes = []
    if query.form.dialect_name != "sqlite":
        notes.append(
            f"The query was not run in {dialect.engine}. To verify it there, give {option('verify_url')}, "
            "or run it on the test file."
        )
    if not dialect.tested:
        notes.append(f"creditlab's queries have not been tested in {dialect.engine}.")
    return notes
