"""Reading environment variables. An empty one is unset, and an unusable one stops the start with its name."""

import math
import os
from collections.abc import Callable, Collection
from urllib.parse import urlsplit

import click
from django.core.exceptions import ImproperlyConfigured

from registry.core.errors import InputError


def text(name: str, default: str = "") -> str:
    return os.environ.get(name, "").strip() or default


def parsed[T](name: str, default: T, parse: Callable[[str], T], wanted: str) -> T:
    if not (value := text(name)):
        return default
    try:
        return parse(value)
    except ValueError, OSError, ImproperlyConfigured, click.BadParameter:
        # The value is not quoted, since it may hold a password.
        raise InputError(f"{name} must be {wanted}.") from None


def required(name: str, *, because: str) -> str:
    if not (value := text(name)):
        raise InputError(f"{name} must be set, because {because} is.")
    return value


def whole(name: str, default: int, *, least: int = 1) -> int:
    return parsed(name, default, click.IntRange(least), f"a whole number, at least {least}")


def positive(name: str, default: float) -> float:
    def parse(value: str) -> float:
        if not 0 < float(value) < math.inf:
            raise ValueError
        return float(value)

    return parsed(name, default, parse, "a number above 0")


def switch(name: str) -> bool:
    return parsed(name, False, click.BOOL, "on or off")


def choice(name: str, default: str, choices: list[str]) -> str:
    return parsed(name, default, click.Choice(choices, case_sensitive=False), f"one of {', '.join(choices)}")


def address(name: str, schemes: Collection[str]) -> str:
    def parse(value: str) -> str:
        parts = urlsplit(value)
        if parts.scheme not in schemes or not parts.hostname or parts.port == 0:
            raise ValueError
        return value

    return parsed(name, "", parse, f"an address that begins with {' or '.join(f'{it}://' for it in schemes)}")


def items(value: str) -> list[str]:
    return [item.strip() for item in value.split(",") if item.strip()]
