"""Log lines as JSON, without the text of exceptions, which can quote sealed cells."""

import json
import logging
import traceback
from contextvars import ContextVar
from datetime import UTC, datetime
from typing import Any

request_id: ContextVar[str | None] = ContextVar("request_id", default=None)

DETAILS = ("request_id", "method", "route", "status", "milliseconds", "address", "user", "job", "exceptions")


class Discreet(logging.Filter):
    """Leaves only the type and the stack frames of a record's exception, and of those that led to it."""

    def filter(self, record: logging.LogRecord) -> bool:
        if record.exc_info and record.exc_info[1]:
            record.exceptions = _outline(record.exc_info[1])
        record.exc_info = record.exc_text = None
        return True


class JsonLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        known = {"request_id": request_id.get(), **vars(record)}
        line = {
            "at": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": record.getMessage(),
        }
        return json.dumps(line | {name: known[name] for name in DETAILS if known.get(name) is not None}, default=str)


def _outline(last: BaseException) -> list[dict[str, Any]]:
    errors = [last]
    while (earlier := errors[-1].__cause__ or errors[-1].__context__) and earlier not in errors:
        errors.append(earlier)
    return [{"type": type(error).__qualname__, "frames": _frames(error)} for error in errors]


def _frames(error: BaseException) -> list[str]:
    return [f"{frame.filename}:{frame.lineno} in {frame.name}" for frame in traceback.extract_tb(error.__traceback__)]
