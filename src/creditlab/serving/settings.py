"""What a service is asked to do, and whom it lets in."""

import ipaddress
import json
import os
from dataclasses import asdict, dataclass

from ..config.rules import require_count
from ..errors import UserError
from ..invocation import option

TOKEN_VARIABLE = "CREDITLAB_TOKEN"


@dataclass(frozen=True)
class ServiceSettings:
    name: str
    host: str = "127.0.0.1"
    port: int = 5001
    version: int | None = None  # None follows the champion
    workers: int = 1
    log: str | None = None  # the path of the decision log
    max_body_mb: int = 16
    shadow: bool = False

    def __post_init__(self) -> None:
        require_count(option("workers"), self.workers, 1)
        require_count(option("max_body_mb"), self.max_body_mb, 1)
        if self.shadow and not self.log:
            raise UserError(f"{option('shadow')} writes only to the decision log. Add {option('log')}.")
        if self.version is not None:
            require_count(option("version"), self.version, 1)

    @property
    def address(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return f"http://{host}:{self.port}"

    def to_json(self) -> str:
        return json.dumps(asdict(self))

    @classmethod
    def from_json(cls, text: str) -> "ServiceSettings":
        return cls(**json.loads(text))


def read_token() -> str | None:
    """Read the token from the environment. An empty one is refused, since it is probably a secret that went missing."""
    token = os.environ.get(TOKEN_VARIABLE)
    if token is None:
        return None
    if not token.strip():
        raise UserError(f"{TOKEN_VARIABLE} is set but empty. Give it a secret, or unset it to serve without one.")
    return token.strip()


def exposure_warning(host: str, token: str | None) -> str | None:
    if token or _is_loopback(host):
        return None
    return (
        f"The address {host} is open to other machines, and there is no token: anyone who can reach it can score "
        f"with this model. Set {TOKEN_VARIABLE}, and put a proxy with TLS in front."
    )


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
