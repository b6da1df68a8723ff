"""creditlab ui"""

from argparse import Namespace

from ..lifecycle.overview import ranking_page
from ..tracking.location import redact
from ..tracking.servers import require_free, run_ui
from ..tracking.store import open_store


def main(arguments: Namespace) -> None:
    with open_store() as store:
        page = ranking_page(store, arguments.name)
        if store.uri.startswith(("http://", "https://")):
            print(f"This store is a server with its own UI. Open {redact(store.uri).rstrip('/')}/{page}")
            return
        require_free(arguments.host, arguments.port)
        if store.read_only:
            print("The store is read-only, so this shows a copy of it. What you change there is not kept.")
        host = f"[{arguments.host}]" if ":" in arguments.host else arguments.host
        print(f"MLflow's UI is starting at http://{host}:{arguments.port}/{page}\nCtrl-C stops it.", flush=True)
        run_ui(store, arguments.host, arguments.port)
