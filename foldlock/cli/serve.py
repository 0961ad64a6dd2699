"""`foldlock serve`"""

import os
import socket
import threading
from contextlib import nullcontext

import click
lazy from django.conf import settings

from foldlock.cli import site
from foldlock.operations import home, siblings
from registry.core.errors import InputError
lazy from foldlock.operations.serving import create_server
lazy from foldlock.operations.warming import warm_up
lazy from foldlock.operations.working import working
lazy from foldlock.sample import story
lazy from registry.experiments.accounts import first_account_link


@click.command()
@click.option("--port", type=click.IntRange(0, 65535), default=8000, envvar="FOLDLOCK_PORT", help="8000 unless given.")
@click.option(
    "--host", default="127.0.0.1", envvar="FOLDLOCK_HOST", help="The address to listen on; loopback unless given."
)
@click.option("--demo", is_flag=True, help="Load a sample experiment, with an account for each role.")
@site.data_dir_option
def command(port: int, host: str, demo: bool) -> None:
    """Run the site and, unless REDIS_URL is set, its worker."""
    if not os.environ.get("REDIS_URL"):
        click.get_current_context().with_resource(home.sole_server())
    listener = _listen(host, port)
    if not os.environ.get("FOLDLOCK_SITE_URL"):
        os.environ["FOLDLOCK_SITE_URL"] = _url(listener)
        home.remember_address(_url(listener))
    site.set_up()

    greeting = _greeting(settings.SITE_URL, demo)
    site.exit_on_sigterm()
    with nullcontext() if settings.REDIS_URL else working(settings.JOB_SLOTS):
        server = create_server(listener)
        threading.Thread(target=warm_up, daemon=True).start()
        click.echo(
            "\n".join([f"Foldlock is at {settings.SITE_URL}/ and keeps its data in {settings.DATA_DIR}", *greeting])
        )
        with siblings.running(settings.WEB_PROCESSES - 1, _serve_as_sibling, listener):
            server.run()


def _serve_as_sibling(listener: socket.socket) -> None:
    """The first process is answering already, so this one takes no request until it is warm."""
    site.load_django()

    server = create_server(listener)
    warm_up()
    site.exit_on_sigterm()
    server.run()


def _listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise InputError(f"Cannot listen on {host}, port {port}: {error.strerror}. Try another --port.") from None


def _url(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    host = "localhost" if host in ("0.0.0.0", "::") else host
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def _greeting(site_url: str, demo: bool) -> list[str]:
    if demo:
        return story.load()
    link = first_account_link()
    return [f"Create the first account with this link, which works once: {site_url}{link}"] if link else []
