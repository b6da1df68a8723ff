"""Connections to a service on loopback, each asking again as soon as it is answered.

It runs as a process of its own, with no heavy imports. Its orders come as JSON on stdin, and its findings go to stdout.
"""

import asyncio
import json
import re
import statistics
import sys
import time
from collections import Counter
from itertools import count
from typing import Any

_HEAD = "POST /invocations HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\nContent-Length: {}\r\n\r\n"


class Load:
    def __init__(self, port: int, bodies: list[str], seconds: float) -> None:
        self.port = port
        self.requests = [(_HEAD.format(len(body.encode())) + body).encode() for body in bodies]
        self.seconds = seconds
        self.waits: list[float] = []
        self.replies: Counter[tuple[int, int, str]] = Counter()  # by request, status and content
        self.first_seen: dict[str, float] = {}  # by version, as seconds since 1970
        self.last_seen: dict[str, float] = {}

    async def run(self, connections: int) -> dict[str, Any]:
        started = time.perf_counter()
        endings = await asyncio.gather(
            *(self._keep_asking(first, started + self.seconds) for first in range(connections)), return_exceptions=True
        )
        percentiles = statistics.quantiles(self.waits, n=100)
        return {
            "requests": len(self.waits),
            "seconds": time.perf_counter() - started,
            "p50": percentiles[49],
            "p99": percentiles[98],
            "broken": [repr(ending) for ending in endings if ending],
            "replies": [[*reply, times] for reply, times in self.replies.items()],
            "first_seen": self.first_seen,
            "last_seen": self.last_seen,
        }

    async def _keep_asking(self, first: int, end: float) -> None:
        reader, writer = await asyncio.open_connection("127.0.0.1", self.port)
        for turn in count(first):
            sent = time.perf_counter()
            if sent > end:
                break
            which = turn % len(self.requests)
            writer.write(self.requests[which])
            head = (await reader.readuntil(b"\r\n\r\n")).decode().lower()
            headers = dict(re.findall(r"([\w-]+): (.*)\r", head))
            content = await reader.readexactly(int(headers["content-length"]))
            self.waits.append(time.perf_counter() - sent)
            self.replies[which, int(head.split()[1]), content.decode()] += 1
            version = headers.get("model-version", "")
            self.last_seen[version] = time.time()
            self.first_seen.setdefault(version, time.time())
        writer.close()


if __name__ == "__main__":
    orders = json.load(sys.stdin)
    load = Load(orders["port"], orders["bodies"], orders["seconds"])
    json.dump(asyncio.run(load.run(orders["connections"])), sys.stdout)
