"""MLflow's UI on this store."""

from ...data.sources.credentials import redact
from ...tracking.store.client import open_store
from ...tracking.store.ui_server import require_free, run_ui
from ..common.mlflow_overview import ranking_page


def ui(name: str | None = None, *, host: str = "127.0.0.1", port: int = 5000) -> None:
    """Run MLflow's UI on this store until it is interrupted, and print its address.

    Args:
        name: The data whose searches the address opens on. By default it is that of the latest search.
        host: The address to listen on. The default is this machine only.
        port: The port to listen on.
    """
    with open_store() as store:
        page = ranking_page(store, name)
        if store.uri.startswith(("http://", "https://")):
            print(f"This store is a server with its own UI. Open {redact(store.uri).rstrip('/')}/{page}")
            return
        require_free(host, port)
        if store.read_only:
            print("The store is read-only, so this shows a copy of it. What you change there is not kept.")
        address = f"[{host}]" if ":" in host else host
        print(f"MLflow's UI is starting at http://{address}:{port}/{page}\nCtrl-C stops it.", flush=True)
        run_ui(store, host, port)
