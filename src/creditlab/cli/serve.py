"""creditlab serve"""

from argparse import Namespace

from ..tracking.registry import Registry
from ..tracking.scoring_server import serve
from ..tracking.servers import require_free
from ..tracking.store import open_store


def main(arguments: Namespace) -> None:
    require_free(arguments.host, arguments.port)
    with open_store() as store:
        version = Registry(store, arguments.name).require_champion()
        folder = store.file_of(version.run_id, version.artifact)
        address = f"http://{arguments.host}:{arguments.port}/invocations"
        print(f"Serving version {version.number} of {arguments.name} at {address}. Ctrl-C stops it.", flush=True)
        serve(folder, arguments.host, arguments.port)
