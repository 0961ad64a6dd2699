"""What a run was made with."""

import json
import platform
import subprocess
import sys
from collections.abc import Mapping
from typing import Any


def library_versions() -> dict[str, str]:
    """Of Python, and of every package that this process has imported."""
    modules = {name: module for name, module in sys.modules.copy().items() if "." not in name}
    outside = sorted(name for name in modules.keys() - sys.stdlib_module_names if not name.startswith("_"))
    versions = {name: getattr(modules[name], "__dict__", {}).get("__version__") for name in outside}
    return {"python": platform.python_version()} | {name: v for name, v in versions.items() if isinstance(v, str)}


def git_commit() -> str:
    """The commit that the working folder is on, ending in -dirty if it has been edited. Empty outside a repository."""
    command = ["git", "describe", "--always", "--dirty", "--abbrev=40", "--exclude=*"]
    try:
        return subprocess.run(command, capture_output=True, text=True, timeout=10, check=True).stdout.strip()
    except OSError, subprocess.SubprocessError:
        return ""


def as_settings(given: Mapping[str, Any] | None) -> dict[str, Any] | None:
    """A model's parameters as JSON, less those that are unset. Whatever JSON cannot hold is written as text."""
    if given is None:
        return None
    text = json.dumps({name: value for name, value in given.items() if value is not None}, default=plain)
    return json.loads(text, parse_constant=str)


def plain(value: Any) -> Any:
    """A date, or a NumPy or pandas value, as JSON can hold it. Anything else is written as text."""
    if hasattr(value, "isoformat"):
        return value.isoformat()
    return value.tolist() if hasattr(value, "tolist") else repr(value)
