"""Process logs that say where something failed, but never with which data.

An exception's message, or a library's, can quote a row, a file's name or a request. So a log line
keeps our own words, libraries' templates, and tracebacks' types and lines of code.
"""

import logging
import os
import re
import sys
import threading
import warnings
from traceback import format_tb
from typing import Any

from reviewapp import environment

LAYOUT = "%(asctime)s %(levelname)s %(name)s: %(message)s"
PLACEHOLDER = re.compile(r"%(\(\w+\))?[\d.]*[a-z]")
WARNING = re.compile(r"\S+\.py:\d+: \w+")  # Its place and category, as Celery passes it on.

logger = logging.getLogger(__name__)


class PrivateFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = LAYOUT % (
            vars(record) | {"asctime": self.formatTime(record), "message": _words(record)}
        )
        error = record.exc_info[1] if record.exc_info else None
        return f"{line}\n{_traceback(error)}" if error else line


def formatter() -> logging.Formatter:
    in_full = environment.switch("MOTORLENS_FULL_LOGS")
    return logging.Formatter(LAYOUT) if in_full else PrivateFormatter()


def keep_private() -> None:
    """Send through the formatter all that Python would print straight to standard error."""
    handler = logging.StreamHandler()
    handler.setFormatter(formatter())
    logging.basicConfig(handlers=[handler])  # Unless Django has done so.
    sys.excepthook = lambda kind, error, frames: _uncaught(error)
    threading.excepthook = lambda event: _uncaught(event.exc_value)
    sys.unraisablehook = lambda event: _uncaught(event.exc_value)
    warnings.showwarning = _warned


def _uncaught(error: BaseException | None) -> None:
    logger.error("An exception was not caught.", exc_info=error)


def _warned(
    message: Any, category: type[Warning], filename: str, lineno: int, *rest: Any, **named: Any
) -> None:
    logger.warning("%s, line %d: %s", filename, lineno, message)


def _words(record: logging.LogRecord) -> str:
    if record.name.startswith("reviewapp.") and isinstance(record.args, tuple):
        values = (_name(each) if isinstance(each, BaseException) else each for each in record.args)
        return str(record.msg) % tuple(values) if record.args else str(record.msg)
    if record.name == "py.warnings" and (where := WARNING.match(record.getMessage())):
        return where[0]
    if match := getattr(getattr(record, "request", None), "resolver_match", None):
        return f"A request for /{match.route} failed."  # The path itself can hold a secret.
    if record.args:
        return PLACEHOLDER.sub("…", str(record.msg))
    return f"A message from {record.pathname}, line {record.lineno}, is withheld."


def _traceback(error: BaseException) -> str:
    chain = [error]
    while (cause := chain[0].__cause__ or chain[0].__context__) and cause not in chain:
        chain.insert(0, cause)
    return "\nwhich led to:\n".join(
        f"Traceback:\n{''.join(format_tb(each.__traceback__))}{_name(each)}" for each in chain
    )


def _name(error: BaseException) -> str:
    """The type, and the system's or the database's own name for the cause."""
    name = f"{type(error).__module__}.{type(error).__qualname__}".removeprefix("builtins.")
    if isinstance(error, OSError) and isinstance(error.errno, int):
        return f"{name} ({os.strerror(error.errno)})"
    code = getattr(error, "sqlite_errorname", None) or getattr(error, "sqlstate", None)
    return f"{name} ({code})" if code else name
