"""The web server."""

import shutil
import socket
import tempfile
from contextlib import suppress
from typing import Any

import waitress
from django.conf import settings
from django.urls import get_resolver
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser
from waitress.utilities import RequestEntityTooLarge

from foldlock.operations.outages import DISK_FULL
from foldlock.wsgi import application
from registry.core.errors import InputError
from registry.experiments import problems
from registry.jobs.registry import definitions

#: An upload is on disk three times for a moment: as received, as parsed and as stored.
COPIES = 3
#: Left free for the database and the ledger.
RESERVE_BYTES = 32 * 2**20


def create_server(listener: socket.socket) -> Any:
    if settings.SECURE_SSL_REDIRECT and not settings.TRUSTED_PROXIES:
        raise InputError("FOLDLOCK_SITE_URL is https, so FOLDLOCK_TRUSTED_PROXIES must name the proxy that does TLS.")
    # Import every view and job now, rather than during somebody's first request.
    get_resolver().check()
    definitions()
    server: Any = waitress.create_server(
        application,
        sockets=[listener],
        ident="Foldlock",
        threads=settings.WEB_THREADS,
        connection_limit=500,
        asyncore_use_poll=True,
        max_request_body_size=settings.MAX_UPLOAD_BYTES,
        recv_bytes=2**18,
        # Left to `proxies.behind_proxy`: waitress can trust one address, but not a network.
        clear_untrusted_proxy_headers=False,
    )
    server.channel_class = Channel
    return server


class Refusal:
    """An answer from waitress itself, in the form of the API's other errors."""

    def __init__(self, status: int, detail: str) -> None:
        self.response = problems.problem(status, detail)

    def to_response(self, ident: str) -> tuple[str, list[tuple[str, str]], bytes]:
        answer = self.response
        return f"{answer.status_code} {answer.reason_phrase}", list(answer.items()), answer.content


class Discard(list[bytes]):
    """Takes the rest of a refused body: a client that is cut off while it sends never reads the answer."""

    def append(self, data: bytes) -> None:
        pass

    def close(self) -> None:
        pass


class Parser(HTTPRequestParser):
    """waitress keeps a whole body on disk before Django sees any, and hangs up without a word if that fails."""

    error: Any
    body_rcv: Any
    _no_room = False

    def parse_header(self, header_plus: bytes) -> None:
        super().parse_header(header_plus)
        large = self.content_length > self.adj.inbuf_overflow
        if large and shutil.disk_usage(tempfile.gettempdir()).free < self.content_length * COPIES + RESERVE_BYTES:
            self._discard_body()

    def received(self, data: bytes) -> int:
        try:
            consumed = super().received(data)
        except OSError:
            self._discard_body()
            consumed = super().received(data)
        if isinstance(self.error, RequestEntityTooLarge):
            self.error = Refusal(413, f"This server takes uploads of up to {settings.MAX_UPLOAD_BYTES // 2**20:,} MiB.")
        elif self._no_room and self.completed:
            self.error = Refusal(507, DISK_FULL)
        return consumed

    def _discard_body(self) -> None:
        with suppress(OSError):
            self.close()
        self.body_rcv.buf, self._no_room = Discard(), True


class Channel(HTTPChannel):
    parser_class = Parser
