"""creditlab serve"""

from argparse import Namespace

from ..lifecycle.champion import load_champion
from ..tracking.scoring_server import serve
from ..tracking.servers import require_free
from ..tracking.store import open_store


def main(arguments: Namespace) -> None:
    require_free(arguments.host, arguments.port)
    with open_store() as store:
        champion = load_champion(store, arguments.name)
        version = champion.version.number
        address = f"http://{arguments.host}:{arguments.port}/invocations"
        print(f"Serving version {version} of {arguments.name} at {address}. Ctrl-C stops it.", flush=True)
        serve(champion.folder, arguments.host, arguments.port)
