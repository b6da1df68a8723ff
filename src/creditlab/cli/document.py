"""creditlab document"""

from argparse import Namespace

from ..export.files import atomic_write, check_destination
from ..tracking.store.client import open_store
from ..verbs.document.function import DocumentRequest, document, read_notes
from ..verbs.document.text import concerns, looks_text, status
from .terminal import say


def main(arguments: Namespace) -> None:
    check_destination(arguments.output, [".html"], arguments.notes)
    notes = read_notes(arguments.notes) if arguments.notes else ""
    request = DocumentRequest(arguments.model, arguments.run, arguments.version, notes)
    with open_store() as store:
        written = document(store, arguments.name, request)
    with atomic_write(arguments.output) as draft:
        draft.write_bytes(written.page.encode())
    dossier = written.dossier
    say(status(dossier), "bold")
    for concern in concerns(dossier):
        say(concern, "yellow")
    say(f"Test rows: {looks_text(dossier)}")
    say("Not assessed:", "bold")
    for gap in written.gaps:
        say(f"  {gap.topic}: {gap.why} {gap.remedy}".rstrip())
    say(f"Wrote {arguments.output}")
