"""creditlab serve"""

from argparse import Namespace

from ..serving import Settings, serve


def main(arguments: Namespace) -> None:
    settings = Settings(
        arguments.name,
        host=arguments.host,
        port=arguments.port,
        version=arguments.version,
        workers=arguments.workers,
        log=str(arguments.log) if arguments.log else None,
        max_body_mb=arguments.max_body_mb,
    )
    serve(settings)
