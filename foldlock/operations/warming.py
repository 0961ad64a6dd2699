"""Work that a web process does once, and that no request should have to wait for."""

import gc
from importlib import import_module

from foldlock import reference
from registry.core import charts


def warm_up() -> None:
    """Each of these takes up to a second, and holds up every other request meanwhile."""
    charts.histogram("Warming up", [0, 1], [1]).drawing()
    # pyarrow imports it when it first meets a Python value.
    import_module("pandas")
    reference.operations_by_tag()
    # All that is loaded by now is here to stay. A full collection that looked through it would stall a page.
    gc.freeze()
