"""The web server."""

import socket
from typing import Any

import waitress
from django.conf import settings
from django.urls import get_resolver

from foldlock.wsgi import application
from registry.jobs.registry import definitions


def create_server(listener: socket.socket) -> Any:
    # Import every view and job now, rather than during somebody's first request.
    get_resolver().check()
    definitions()
    return waitress.create_server(
        application,
        sockets=[listener],
        ident="Foldlock",
        threads=8,
        connection_limit=500,
        asyncore_use_poll=True,
        max_request_body_size=settings.MAX_UPLOAD_BYTES,
        recv_bytes=2**18,
    )
