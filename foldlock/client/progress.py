"""Progress and notices. A notebook paints standard error red and keeps its blank lines, so there they are displayed."""

import io
import sys
from html import escape
from typing import Any

from tqdm import tqdm
lazy from IPython.display import HTML, display


def bar(doing: str, *, shown: bool, **options: Any) -> tqdm:
    """It appears only if the work takes over a second, and leaves nothing behind."""
    options |= {"desc": doing, "delay": 1, "leave": False, "miniters": 0, "disable": not shown}
    return _NotebookBar(file=io.StringIO(), **options) if _in_notebook() else tqdm(**options)


def say(text: str) -> None:
    tqdm.write(text, file=sys.stdout if _in_notebook() else sys.stderr)


class _NotebookBar(tqdm):
    """tqdm's own needs ipywidgets, which few kernels have."""

    _output: Any = None

    def display(self, msg: str | None = None, pos: int | None = None) -> None:
        share = f' value="{self.n / self.total:.3f}"' if self.total else ""
        is_closing = msg == ""
        html = HTML("" if is_closing else f"<label><progress{share}></progress> {escape(self.desc)}</label>")
        if self._output:
            self._output.update(html)
        else:
            self._output = display(html, display_id=True)


def _in_notebook() -> bool:
    ipython = sys.modules.get("IPython")
    return bool(ipython and hasattr(ipython.get_ipython(), "kernel"))
