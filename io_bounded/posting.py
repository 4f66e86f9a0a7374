"""One request to a server that the user named, within a time limit and a size. It follows no redirect."""

import http.client
import json
import socket
import threading
import time
from contextlib import closing, suppress
from typing import Literal
from urllib.parse import urlsplit

_MAX_BYTES = 1 << 20  # a reply is a few labels


class Unanswered(Exception):
    def __init__(self, kind: Literal["unreachable", "broken", "late"], cause: str) -> None:
        super().__init__(cause)
        self.kind = kind


def post(url: str, document: object, headers: dict[str, str], deadline: float) -> tuple[int, bytes]:
    """The status and the body. `deadline` is by `time.monotonic`."""
    parts, seconds = urlsplit(url), max(deadline - time.monotonic(), 0.001)
    opener = http.client.HTTPSConnection if parts.scheme == "https" else http.client.HTTPConnection
    with closing(opener(parts.netloc, timeout=seconds)) as connection:
        try:
            connection.connect()
        except OSError as error:
            raise Unanswered("unreachable", error.strerror or str(error)) from None
        # A socket's own limit is for each read, and so never ends a reply that trickles.
        timer = threading.Timer(deadline - time.monotonic(), _hang_up, [connection.sock])
        timer.start()
        try:
            body = json.dumps(document).encode()
            connection.request("POST", parts.path, body, {"Content-Type": "application/json"} | headers)
            with connection.getresponse() as response:
                answer = response.status, response.read(_MAX_BYTES)
        except (OSError, http.client.HTTPException) as error:
            raise Unanswered("late" if time.monotonic() >= deadline else "broken", str(error)) from None
        finally:
            timer.cancel()
    if time.monotonic() >= deadline:
        raise Unanswered("late", "")
    return answer


def _hang_up(connected: socket.socket) -> None:
    with suppress(OSError):
        connected.shutdown(socket.SHUT_RDWR)
