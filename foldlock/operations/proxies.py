"""Believing what a proxy says about its client, and nobody else."""

from collections.abc import Callable
from ipaddress import IPv4Address, IPv6Address, ip_address

from django.conf import settings
from django.http import HttpRequest, HttpResponse

Address = IPv4Address | IPv6Address


def behind_proxy(get_response: Callable[[HttpRequest], HttpResponse]) -> Callable[[HttpRequest], HttpResponse]:
    """Middleware that leaves the client's true address in REMOTE_ADDR."""

    def middleware(request: HttpRequest) -> HttpResponse:
        forwarded = request.META.pop("HTTP_X_FORWARDED_FOR", "")
        peer = _parse(request.META.get("REMOTE_ADDR", ""))
        if peer and _trusted(peer):
            request.META["REMOTE_ADDR"] = str(_client(peer, forwarded.split(",")))
        else:
            request.META.pop("HTTP_X_FORWARDED_PROTO", None)
        return get_response(request)

    return middleware


def _client(address: Address, hops: list[str]) -> Address:
    """Each proxy appends the address that it heard from, so only the end of the list can be believed."""
    while hops and _trusted(address) and (earlier := _parse(hops.pop())):
        address = earlier
    return address


def _trusted(address: Address) -> bool:
    return any(address in network for network in settings.TRUSTED_PROXIES)


def _parse(text: str) -> Address | None:
    try:
        address = ip_address(text.strip())
    except ValueError:
        return None
    return getattr(address, "ipv4_mapped", None) or address
