"""creditlab ui"""

from argparse import Namespace

from ..tracking.location import redact
from ..tracking.servers import become_ui, require_free
from ..tracking.store import open_store


def main(arguments: Namespace) -> None:
    with open_store() as store:
        uri = store.uri
    if uri.startswith(("http://", "https://")):
        print(f"This store is a server with its own UI. Open {redact(uri)}")
        return
    require_free(arguments.host, arguments.port)
    # Without this, the UI opens on its views for language models.
    address = f"http://{arguments.host}:{arguments.port}/#/experiments?workflowType=machine_learning"
    print(f"MLflow's UI is starting at {address}\nCtrl-C stops it.")
    become_ui(uri, arguments.host, arguments.port)
