"""The one error for input that Foldlock cannot use."""

from collections.abc import Iterable


class InputError(Exception):
    """Input is unusable, for a cause that the message names.

    Messages reach people who may not see the rows, so they name columns and lines and never quote a cell.
    """

    def __init__(self, message: str, *, setting: str | None = None, problems: Iterable[str] = ()) -> None:
        super().__init__(message)
        self.message = message
        #: The read setting or form field that would settle it, if one would.
        self.setting = setting
        self.problems = list(problems)

    def __str__(self) -> str:
        return "\n".join([self.message, *(f"- {problem}" for problem in self.problems)])
